"""An analysis by link and by pair, and the demands behind any one figure."""

from typing import TYPE_CHECKING, cast

import numpy as np

from antroute.errors import InputError, suggest
from antroute.results.comparison import Row, rows_of
from antroute.studies.failures.day import YEAR, Day
from antroute.studies.failures.effects import NO_CASE, ROUNDING
from antroute.studies.failures.ranking import RankedCases

if TYPE_CHECKING:
    from antroute.studies.failures.routes import ShortestPaths

HARMS = "cut off", "congested", "slower", "router down"  # as they are listed


def link_rows(result: RankedCases, label: str) -> list[Row]:
    """A row for each link direction, in the order of the arcs."""
    network, own = result.network, result.exposures[label]
    return rows_of(
        source=_names(result, network.source),
        target=_names(result, network.target),
        circuit=[name or None for name in network.circuit],
        capacity_bps=network.capacity,
        utilisation=own.utilisation,
        worst_utilisation=own.worst_utilisation,
        worst_case=_cases(result, own.worst_case),
        worst_at_s=_day(result).times[own.worst_matrix],
        capacity_needed_bps=own.worst_utilisation * network.capacity / result.target,
        remedy=_where(own.remedy != "", own.remedy),
    )


def pair_rows(result: RankedCases, label: str, pairs: slice | np.ndarray) -> list[Row]:
    """A row for each of these pairs with traffic, which are counted from the largest."""
    day, own = _day(result), result.exposures[label]
    targets, sources = (ends[pairs] for ends in day.pairs)
    delay, worst, slowest = own.delay[pairs], own.worst_delay[pairs], own.slowest_case[pairs]
    path, worst_path = np.full((2, len(targets)), None)
    if own.costs is not None:
        routing, ranked = _routing(result, label), result.ranked
        path[:] = worst_path[:] = routing.slowest(result.intact.failure, targets, sources)
        for rank in np.unique(slowest[slowest > 0]).tolist():
            which = np.flatnonzero(slowest == rank)
            worst_path[which] = routing.slowest(
                ranked[rank].failure, targets[which], sources[which]
            )
    return rows_of(
        source=_names(result, sources),
        target=_names(result, targets),
        offered_bps=day.rates[pairs],
        delay_s=_where(delay < np.inf, delay),
        worst_delay_s=_where(worst >= 0, worst),
        worst_case=_cases(result, slowest),
        availability=own.availability[pairs],
        downtime_s_a_year=(1 - own.availability[pairs]) * YEAR,
        cases_cut_off=own.cuts[pairs],
        cut_off_by=_cases(result, own.cut_by[pairs]),
        cases_congested=own.congestions[pairs],
        congested_by=_cases(result, own.congested_by[pairs]),
        path=path,
        worst_path=worst_path,
    )


def crossing_rows(
    result: RankedCases, label: str | None, source: str, target: str, case: int | str | None
) -> list[Row]:
    """The demands on a link direction and any parallel to it, the one that adds most first."""
    from antroute.network.paths import components
    from antroute.network.walks import mean_length

    label = computed_protocol(result, label)
    routing, network, day = _routing(result, label), result.network, _day(result)
    own = result.exposures[label]
    arcs = (network.source == network.router(source)) & (network.target == network.router(target))
    if not arcs.any():
        raise InputError(f"no link joins {source!r} and {target!r}; name the two ends of a link")
    arc = np.where(arcs, own.worst_utilisation, -1).argmax()
    failure = result.ranked[own.worst_case[arc] if case is None else _rank(result, case)].failure
    up = failure.working(network)
    routes, _ = routing.toward(failure, np.arange(network.size))
    shares = mean_length(network, routes, up, 1.0 * arcs)
    part = components(network, up)
    shares *= part[:, None] == part
    matrix = np.tensordot(shares, day.demand).argmax()
    load = shares * day.demand[:, :, matrix]
    order = np.argsort(-load, axis=None, kind="stable")[: np.count_nonzero(load)]
    targets, sources = pairs = np.unravel_index(order, load.shape)
    return rows_of(
        case=[failure.name] * len(order),
        time_s=[float(day.times[matrix])] * len(order),
        source=_names(result, sources),
        target=_names(result, targets),
        offered_bps=day.demand[targets, sources, matrix],
        on_link_bps=load[pairs],
    )


def harm_rows(
    result: RankedCases,
    label: str | None,
    case: int | str | None = None,
    pair: tuple[str, str] | None = None,
) -> list[Row]:
    """A row for each case and demand that it hurts, of one case or of one pair."""
    from antroute.studies.failures.computed import Computed

    label = computed_protocol(result, label)
    routing, day = _routing(result, label), _day(result)
    cases = result.ranked if case is None else [result.ranked[_rank(result, case)]]
    which = np.ones(len(day.rates), bool)
    if pair:
        source, target = map(result.network.router, pair)
        if not (which := (day.pairs[0] == target) & (day.pairs[1] == source)).any():
            raise InputError(f"{pair[0]!r} sends nothing to {pair[1]!r}; name a pair with traffic")
    targets, sources = (ends[which] for ends in day.pairs)
    before, rows = result.exposures[label].delay[which], []
    failures = [own.failure for own in cases]
    for failure, effect in zip(failures, Computed(routing, day)(failures), strict=True):
        delay = effect.delay[targets, sources]
        harms = {
            "router down": np.isin(targets, failure.routers) | np.isin(sources, failure.routers),
            "cut off": np.isinf(delay),
            "congested": effect.congested[targets, sources],
            "slower": delay > before * (1 + ROUNDING),
        }
        harm = np.select(list(harms.values()), list(harms), "")
        if len(hurt := np.flatnonzero(harm)):
            rows += rows_of(
                case=[failure.name] * len(hurt),
                source=_names(result, sources[hurt]),
                target=_names(result, targets[hurt]),
                harm=harm[hurt],
                offered_bps=day.rates[which][hurt],
                intact_delay_s=_where(before < np.inf, before)[hurt],
                delay_s=_where(delay < np.inf, delay)[hurt],
                path=routing.slowest(failure, targets[hurt], sources[hurt]),
            )
    return sorted(rows, key=lambda row: HARMS.index(row["harm"]))


def computed_protocol(result: RankedCases, label: str | None = None) -> str:
    """The protocol that a question about routes is put to: by default the first that has them."""
    kept = [name for name, own in result.exposures.items() if own.costs is not None]
    if (label := label or [*kept, *result.protocols][0]) not in result.protocols:
        raise InputError(f"{label!r} was not analysed; {suggest(label, result.protocols)}")
    if label not in kept:
        raise InputError(f"the routes of {label} are not kept; analyse static or a kind of ospf")
    return label


def _routing(result: RankedCases, label: str) -> "ShortestPaths":
    from antroute.studies.failures.routes import ShortestPaths

    own = result.exposures[label]
    assert own.costs is not None
    return ShortestPaths(result.network, own.costs, own.reroutes, own.multipath)


def _rank(result: RankedCases, case: int | str) -> int:
    """A case is named by its rank, or by its words in any order, with or without the dash."""
    names = [own.name for own in result.ranked]
    if str(case).isdecimal() and int(case) < len(names):
        return int(case)
    if case in names:
        return names.index(str(case))
    given, *known = (sorted(set(name.split()) - {"–", "-"}) for name in (str(case), *names))
    if given not in known:
        raise InputError(f"there is no case {case!r}; {suggest(str(case), names)}")
    return known.index(given)


def _day(result: RankedCases) -> Day:
    return cast(Day, result.day)


def _names(result: RankedCases, routers: np.ndarray) -> list[str]:
    return [result.network.names[router] for router in routers.tolist()]


def _cases(result: RankedCases, ranks: np.ndarray) -> list[str | None]:
    ranked = result.ranked
    names = {rank: ranked[rank].name for rank in np.unique(ranks).tolist() if rank != NO_CASE}
    return [names.get(rank) for rank in ranks.tolist()]


def _where(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(known, values, np.array(None))
