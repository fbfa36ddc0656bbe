"""A result in a sentence. With several seeds, a gap counts only if its interval leaves out 0."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from antroute.report.text.numbers import counted
from antroute.report.text.tables import COLUMNS, setting
from antroute.results.comparison import Comparison, EvaporationStudy, Sweep
from antroute.results.statistics import Estimate
from antroute.units import share, show

DELAY, LOSS = "delay_mean_s", "loss"
FLATTERING_LOSS = 0.01
NEGLIGIBLE = 1e-4  # of a value: such a gap is past the digits shown, as the fluid engine's can be
UNCLEAR = "not clearly different"


class Standing(NamedTuple):
    """How a protocol did on one metric, beside the rival that did best on it."""

    own: float
    rival: str
    theirs: float
    gap: Estimate  # theirs minus its own, paired by seed

    @property
    def verdict(self) -> str:
        if abs(self.gap.mean or 0) + (self.gap.half_width or 0) <= NEGLIGIBLE * self.own:
            return "the same"
        if self.gap.n > 1 and not self.gap.significant:
            return UNCLEAR
        return "lower" if (self.gap.mean or 0) > 0 else "higher"


def comparison_finding(result: Comparison) -> str:
    """The first protocol's delay and loss, each beside its best rival's."""
    result = _paired(result)
    lead, *others = result.protocols
    seeds = len(result.runs_of(lead))
    basis = f"Over {seeds} seeds" if seeds > 1 else "On one seed, which gives no interval"
    summary = result.summary()
    means = summary[lead]
    lost = show(means[LOSS].mean, "%")
    if not any(run.sent for run in result.runs):
        return "No packet was sent after the warm-up, so there is nothing to compare."
    if means[DELAY].mean is None:
        return f"{basis}, {lead} delivered no packet, and its loss was {lost}."
    delay, loss = (_standing(result, lead, metric) for metric in (DELAY, LOSS))
    first = _clause(delay, "s") if delay else show(means[DELAY].mean, "s")
    second = _clause(loss, "%") if loss else lost
    opposed = delay and loss and {delay.verdict, loss.verdict} == {"lower", "higher"}
    joint = "but" if opposed else "and"
    text = f"{basis}, {lead}’s mean delay was {first}, {joint} its loss was {second}."
    if len(others) > 1 and loss:
        text += f" Each measure is set against the best of {len(others)} rivals."
    if (measured := (delay.gap if delay else means[DELAY]).n) < seeds:
        text += f" Delay rests on {counted(measured, 'seed')}, as nothing arrived in the rest."
    if delay and loss and delay.rival != loss.rival:
        unseen = summary[delay.rival][LOSS].mean or 0
        if unseen >= FLATTERING_LOSS:
            text += f" {delay.rival}’s delay leaves out the {show(unseen, '%')} of packets it lost."
    return text


def sweep_finding(result: Sweep) -> str:
    """How the protocol whose option varies, or else the first, fared across the grid."""
    keys = " ".join(result.vary)
    lead, *others = sorted(result.protocols, key=lambda label: f"protocols.{label}." not in keys)
    points = [_paired(point) for point in result if lead in point.protocols]
    summaries = [point.summary()[lead] for point in points]
    delay, loss = (
        _range(points, [summary[metric].mean for summary in summaries], COLUMNS[metric][1])
        for metric in (DELAY, LOSS)
    )
    text = f"{lead}’s mean delay {delay}, and its loss {loss}."
    if others:
        rival = others[0] if len(others) == 1 else "the best rival at each point"
        delay, loss = (_tally(points, lead, metric) for metric in (DELAY, LOSS))
        text += f" Beside {rival}, {lead}’s delay was {delay}; its loss was {loss}."
    if single := sum(summary[LOSS].n == 1 for summary in summaries):
        which = "Each point" if single == len(points) else f"Of {len(points)} points, {single}"
        text += f" {which} had one seed, which gives no interval."
    return text


def evaporation_finding(result: EvaporationStudy) -> str:
    """Each protocol's least mean delay during the first event, beside its control's."""
    return " ".join(_best_rate(result, label) for label in result.by_rate.protocols)


def by_rate(result: EvaporationStudy) -> dict[float, Comparison]:
    """The points by rising rate, which may have been given as text."""
    points = {share(point.settings[result.RATE]): point for point in result.by_rate}
    return {rate: points[rate] for rate in sorted(points)}


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {setting(value)}" for key, value in settings.items())


def _paired(result: Comparison) -> Comparison:
    """Only the seeds that every protocol ran, if any: a folder may hold more of one."""
    seeds = set.intersection(*({r.seed for r in result.runs_of(p)} for p in result.protocols))
    return replace(result, runs=tuple(r for r in result.runs if r.seed in seeds) or result.runs)


def _standing(result: Comparison, lead: str, metric: str) -> Standing | None:
    means = {label: values[metric].mean for label, values in result.summary().items()}
    gaps = {label: values[metric] for label, values in result.differences(lead).items()}
    rivals = {label: mean for label in gaps if (mean := means[label]) is not None and gaps[label].n}
    if not rivals or (own := means[lead]) is None:
        return None
    rival = min(rivals, key=rivals.__getitem__)
    return Standing(own, rival, rivals[rival], gaps[rival])


def _clause(standing: Standing, unit: str, whose: str = "{}’s") -> str:
    own, rival, theirs = standing.own, whose.format(standing.rival), standing.theirs
    mine, other = (show(value, unit) if unit else _packets(value) for value in (own, theirs))
    figures = f"{mine} against {other}"
    if standing.verdict == "the same":
        return f"the same as {rival} ({mine})"
    if standing.verdict == UNCLEAR:
        return f"not clearly different from {rival} ({figures})"
    if unit == "s" and own >= 2 * theirs:
        return f"{_rounded(own / theirs)} times {rival} ({figures})"
    amount = f"{_rounded(min(100 * abs(own / theirs - 1), 99))}% " if unit == "s" else ""
    return f"{amount}{standing.verdict} than {rival} ({figures})"


def _packets(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 10 else _rounded(mean)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def _range(points: list[Comparison], means: list[float | None], unit: str) -> str:
    known = {at: mean for at, mean in enumerate(means) if mean is not None}
    if not known:
        return "was unknown"
    low, high = min(known, key=known.__getitem__), max(known, key=known.__getitem__)
    least, most = show(known[low], unit), show(known[high], unit)
    if least == most:
        return f"stayed at {least}"
    if unit == "%":
        return f"ranged from {least} to {most}"
    first, last = (settings_text(points[at].settings) for at in (low, high))
    return f"ranged from {least} ({first}) to {most} ({last})"


def _tally(points: list[Comparison], lead: str, metric: str) -> str:
    standings = (_standing(point, lead, metric) for point in points)
    counts = Counter(standing.verdict if standing else "unknown" for standing in standings)
    (verdict, count), *rest = counts.most_common()
    if not rest:
        return f"{verdict} at {'any' if verdict == UNCLEAR else 'every'} point"
    parts = [f"{verdict} at {count} of {len(points)} points", *(f"{v} at {n}" for v, n in rest)]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _best_rate(result: EvaporationStudy, label: str) -> str:
    """The best rate meets no evaporation or, if that is best itself, the next best."""
    runs = tuple(
        replace(run, protocol=f"at {rate:g} per second" if rate else "with none")
        for rate, point in by_rate(result).items()
        for run in point.runs
        if run.protocol == label
    )
    rates = _paired(replace(result.by_rate[0], runs=runs))  # as if each were a protocol
    after = rates.incident_summary()[0]
    delays = {rate: mean for rate, own in after.items() if (mean := own[DELAY].mean) is not None}
    if not delays:
        return f"During the event, {label} delivered no packet at any rate."
    best, *rest = sorted(delays, key=delays.__getitem__)
    where = best.replace("at ", "at an evaporation of ").replace("none", "no evaporation")
    text = f"During the event, {label}’s mean delay was"
    if not rest:
        return f"{text} {show(delays[best], 's')} {where}; no other rate has a delay to compare."
    rival = "with none" if "with none" in rest else rest[0]
    gaps = rates.incident_differences(reference=best)[rival]
    delay, lost = (
        Standing(after[best][key].mean or 0, rival, after[rival][key].mean or 0, gaps[key])
        for key in (DELAY, "lost")
    )
    if not delay.gap.n:
        return f"{text} least {where} ({show(delay.own, 's')}), but the rates share no seed."
    joint = "but" if delay.verdict in (UNCLEAR, "the same") else "and"
    text += f" least {where}, {joint} {_clause(delay, 's', 'that {}')}."
    if _packets(lost.own) != _packets(lost.theirs):
        text += f" {label}’s count of lost packets was {_clause(lost, '', 'that {}')}."
    return text + " That is on one seed, which gives no interval." * (delay.gap.n == 1)
