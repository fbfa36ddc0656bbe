"""An evaporation study in a few sentences, and as tables."""

from collections.abc import Iterable
from statistics import fmean

from antroute.engine.results import Run
from antroute.report.text.comparison import replications
from antroute.report.text.measures import DELAY, EXCESS, LOSS, OF_EVENT, OF_RUN
from antroute.report.text.numbers import interval, listed
from antroute.report.text.ordering import in_order
from antroute.report.text.rankings import Ranking, rank
from antroute.report.text.sweep import sweep_event_table
from antroute.report.text.tables import Summary, TextTable
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import EvaporationStudy
from antroute.results.statistics import Estimate, estimate
from antroute.units import share, written

NONE, STILL, WRITTEN = "0", EvaporationStudy.STILL, EvaporationStudy.WRITTEN
LEADS, TIES, RIVALS = " *", " =", ""
MARKS = (
    "In both tables, * marks the best rate and the best rival, by loss first and then by delay; "
    "= marks any that is not clearly behind."
)
_PACES = {STILL: "for the network held still", WRITTEN: "for the scenario as written"}
MORE_LOSS = 1.1  # times the least loss; a few more packets must not outweigh any delay

Rates = dict[str, list[Run]]  # by rising rate or, for the group of `RIVALS`, by label


class PaceMap:
    """A study's runs, by pace, protocol and rate."""

    def __init__(self, result: EvaporationStudy) -> None:
        self.cells: dict[str, dict[str, Rates]] = {}
        parts = result.by_period, result.still, result.by_rate
        fixed = [point for part in parts if part for point in in_order(part)]
        for point in *fixed, *result.rivals:
            period, rate = point.settings.get(result.PERIOD), point.settings.get(result.RATE)
            pace = written(period, "s", 6) if isinstance(period, int | float) else period or WRITTEN
            for label in point.protocols:
                group, row = (RIVALS, label) if rate is None else (label, f"{share(rate):g}")
                self.cells.setdefault(pace, {}).setdefault(group, {})[row] = point.runs_of(label)
        bounded = all(run.excess_delay is not None for point in fixed for run in point.runs)
        self.delay = EXCESS if bounded else DELAY

    def rates(self, pace: str, label: str) -> Rates:
        return self.cells.get(pace, {}).get(label, {})

    def mean(self, pace: str, label: str, rate: str, name: str) -> Estimate:
        return estimate(getattr(run, name) for run in self.rates(pace, label).get(rate, []))

    def best(self, pace: str, label: str) -> dict[str, str]:
        """By rate: `LEADS` for the best and its equals, and `TIES` for any not clearly behind."""
        return _best(rates) if len(rates := self.rates(pace, label)) > 1 else {}


def summary(result: EvaporationStudy) -> Summary:
    notice = unfinished(*vars(result).values())
    return Summary(evaporation_finding(result), [*pace_tables(result).values()], notice)


def tables(result: EvaporationStudy) -> dict[str, TextTable]:
    return pace_tables(result) | {"rates": sweep_event_table(result.by_rate)}


def evaporation_finding(result: EvaporationStudy) -> str:
    """Each protocol's best rates, why they are best, and the event that they changed most."""
    found, parts = PaceMap(result), (_best_rates, _settling, _costs)
    sentences = [part(found, label) for label in result.by_rate.protocols for part in parts]
    single = len({run.seed for point in result.by_rate for run in point.runs}) == 1
    return " ".join(filter(None, [*sentences, "One seed gives no interval." * single]))


def pace_tables(result: EvaporationStudy) -> dict[str, TextTable]:
    """Loss, and then delay, by rate and pace."""
    found, made = PaceMap(result), {}
    keys = [(p, rate) for own in found.cells.values() for p in own for rate in own[p]]
    for key, name in {"loss": LOSS, "periods": found.delay}.items():
        measure, rows = OF_RUN[name], {(p, r): [p, r] if p else [r, ""] for p, r in keys}
        for (label, rate), row in rows.items():
            for pace in found.cells:
                figure = interval(found.mean(pace, label, rate, name), measure.unit)
                row.append(figure + found.best(pace, label).get(rate, ""))
        notes = [MARKS, replications(result.by_rate[0])] * (name != LOSS)
        notes += ["Mean delay stands in for excess delay, which some runs lack."] * (name == DELAY)
        what = "first event" if result.by_rate[0].stored_format == 1 else "change"
        title = f"{measure.heading.capitalize()}, by the period with which the {what} recurs"
        header = ["protocol", "evaporation", *found.cells]
        made[key] = TextTable(title, header, list(rows.values()), notes, labels=2)
    return made


def _best(runs: Rates) -> dict[str, str]:
    """Delay decides, among those that do not clearly lose much more than the least."""

    def ranked(name: str, keys: Iterable[str]) -> Ranking:
        values = {key: {run.seed: getattr(run, name) for run in runs[key]} for key in keys}
        return rank(values, OF_RUN[name].unit)

    loss = ranked(LOSS, runs)
    most = MORE_LOSS * min(loss.means.values())
    delay = ranked(DELAY, (k for k in runs if k not in loss.behind or loss.means[k] <= most))
    return dict.fromkeys(delay.leaders, LEADS) | dict.fromkeys(delay.unclear, TIES)


def _best_rates(found: PaceMap, label: str) -> str:
    paces: dict[str, list[str]] = {}  # by answer
    for pace in found.cells:
        if best := sorted(found.best(pace, label), key=float):
            tie = len(best) == len(found.rates(pace, label))
            when = _PACES.get(pace, f"for a period of {pace}")
            paces.setdefault("unclear" if tie else listed(best, "or"), []).append(when)
    answers = "; ".join(f"{answer} {listed(own)}" for answer, own in paces.items())
    return f"{label}’s best evaporation rate was {answers or 'unknown, with so few runs'}."


def _costs(found: PaceMap, label: str) -> str:
    """At the middle period: the lowest, best and highest rates, and the best rival."""
    paces = [p for p in found.cells if p not in (STILL, WRITTEN) and found.best(p, label)]
    if not paces:
        return ""
    lowest, *_, highest = found.rates(pace := paces[len(paces) // 2], label)
    rates = sorted({lowest, next(iter(found.best(pace, label))), highest}, key=float)

    def figures(name: str, pace: str = pace, label: str = label, rates: list[str] = rates) -> str:
        means = (found.mean(pace, label, rate, name).mean for rate in rates)
        return listed(written(mean, OF_RUN[name].unit) for mean in means)

    text = f"With a period of {pace}, rates of {listed(rates)} lost {figures(LOSS)}, and their "
    text += f"{OF_RUN[found.delay].heading} was {figures(found.delay)}"
    text += f" (held still, {figures(found.delay, STILL)})" * bool(found.rates(STILL, label))
    for rival in list(found.best(pace, RIVALS))[:1]:
        loss, delay = (figures(name, pace, RIVALS, [rival]) for name in (LOSS, found.delay))
        text += f"; {rival}, the best rival, had {loss} and {delay}"
    return f"{text}."


def _settling(found: PaceMap, label: str) -> str:
    """The event whose time to settle evaporation changed most, if it clearly changed any."""
    runs, sentences = found.rates(WRITTEN, label), {}
    rates = [rate for rate in (*found.best(WRITTEN, label), *runs) if rate != NONE]
    for event, own in enumerate(runs[NONE][0].incidents if rates and NONE in runs else ()):
        name = "adaptation_s" if own.optimal_delay_s else "recovery_s"
        never = own.until_s - own.at_s  # is at least this
        times, took = {}, {}
        for rate in NONE, rates[0]:
            each = {run.seed: getattr(run.incidents[event], name) for run in runs[rate]}
            times[rate] = {seed: never if time is None else time for seed, time in each.items()}
            mean = written(fmean(times[rate].values()), "s")
            took[rate] = f"over {mean}" if None in each.values() else mean
        if (ranking := rank(times, "s")).behind:
            sentences[abs(ranking.means[rates[0]] - ranking.means[NONE])] = (
                f"After “{own.event}”, its {OF_EVENT[name].heading} took {took[NONE]} "
                f"with no evaporation, and {took[rates[0]]} at {rates[0]}."
            )
    return sentences[max(sentences)] if sentences else ""
