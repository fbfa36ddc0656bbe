"""A result in a sentence. With several seeds, a gap counts only if its interval leaves out 0."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from antroute.study.comparison import Comparison, EvaporationStudy, Sweep
from antroute.study.statistics import Estimate
from antroute.study.tables import COLUMNS, setting
from antroute.units import show

if TYPE_CHECKING:
    from antroute.study.failures.results import FailureAnalysis

DELAY, LOSS = "delay_mean_s", "loss"
FLATTERING_LOSS = 0.01


class Standing(NamedTuple):
    """How a protocol did on one metric, beside the rival that did best on it."""

    own: float
    rival: str
    theirs: float
    gap: Estimate  # theirs minus its own, paired by seed

    @property
    def verdict(self) -> str:
        if not self.gap.mean and not self.gap.half_width:
            return "the same"
        if self.gap.n > 1 and not self.gap.significant:
            return "not clearly different"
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
    if len(others) > 1:
        text += f" Each is set against the best of {len(others)} rivals."
    if delay and loss and delay.rival != loss.rival:
        unseen = summary[delay.rival][LOSS].mean or 0
        if unseen >= FLATTERING_LOSS:
            text += f" {delay.rival}’s delay leaves out the {show(unseen, '%')} that it lost."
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
        text += f" Beside {rival}, its delay was {delay}; its loss was {loss}."
    single = any(summary[LOSS].n == 1 for summary in summaries)
    return text + " One seed gives no interval." * single


def evaporation_finding(result: EvaporationStudy) -> str:
    """Each protocol's least mean delay after the first event, beside its control's."""
    return " ".join(_best_rate(result, label) for label in result.by_rate.protocols)


def failure_finding(result: "FailureAnalysis") -> str:
    """Each protocol has a worst case of its own, which need not head the ranking."""
    first, *others = (_worst_case(result, label) for label in result.protocols)
    opening = f"Of {counted(len(result.cases), 'failure')}, the worst for {first}"
    return " The worst for ".join([opening, *others])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
    figures = f"{show(own, unit)} against {show(theirs, unit)}"
    if standing.verdict == "the same":
        return f"the same as {rival} ({show(own, unit)})"
    if standing.verdict == "not clearly different":
        return f"not clearly different from {rival} ({figures})"
    if unit == "s" and own >= 2 * theirs:
        return f"{_rounded(own / theirs)} times {rival} ({figures})"
    amount = f"{_rounded(min(100 * abs(own / theirs - 1), 99))}% " if unit == "s" else ""
    return f"{amount}{standing.verdict} than {rival} ({figures})"


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def _range(points: list[Comparison], means: list[float | None], unit: str) -> str:
    known = {at: mean for at, mean in enumerate(means) if mean is not None}
    if not known:
        return "is unknown"
    low, high = min(known, key=known.__getitem__), max(known, key=known.__getitem__)
    least, most = show(known[low], unit), show(known[high], unit)
    if least == most:
        return f"stayed at {least}"
    if unit == "%":
        return f"ran from {least} to {most}"
    first, last = (settings_text(points[at].settings) for at in (low, high))
    return f"ran from {least} ({first}) to {most} ({last})"


def _tally(points: list[Comparison], lead: str, metric: str) -> str:
    standings = filter(None, (_standing(point, lead, metric) for point in points))
    counts = Counter(standing.verdict for standing in standings).most_common()
    if not counts:
        return "unknown"
    (verdict, count), *rest = counts
    if count == len(points):
        return f"{verdict} at every point"
    parts = [f"{verdict} at {count} of {len(points)} points", *(f"{v} at {n}" for v, n in rest)]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _best_rate(result: EvaporationStudy, label: str) -> str:
    runs = (
        replace(run, protocol=f"{point.settings[result.RATE]:g}")
        for point in result.by_rate
        for run in point.runs
        if run.protocol == label
    )
    rates = _paired(replace(result.by_rate[0], runs=tuple(runs)))  # as if each were a protocol
    after, control = rates.incident_summary()[0], min(rates.protocols, key=float)
    delays = {rate: mean for rate, own in after.items() if (mean := own[DELAY].mean) is not None}
    if not delays:
        return f"After the event, {label} delivered no packet at any rate."
    best = min(delays, key=delays.__getitem__)
    where = f"at an evaporation of {best} per second" if float(best) else "with no evaporation"
    text = f"After the event, {label}’s mean delay was least {where}"
    if best == control or control not in delays:
        return f"{text} ({show(delays[best], 's')})."
    gap = rates.incident_differences(reference=best)[control][DELAY]
    beside = _clause(Standing(delays[best], control, delays[control], gap), "s", "that with none")
    text += f", {beside}{', on one seed' * (gap.n == 1)}."
    lost, usual = (f"{after[rate]['lost'].mean:,.0f}" for rate in (best, control))
    return text + f" Packets lost: {lost} against {usual}." * (lost != usual)


def _worst_case(result: "FailureAnalysis", label: str) -> str:
    outcomes = ((case, case.outcomes[label]) for case in result.cases)
    case, own = max(outcomes, key=lambda pair: (round(pair[1].loss, 6), pair[1].peak_utilisation))
    if not round(own.loss, 6):
        harm = f"a peak load of {show(own.peak_utilisation, '%')} and no loss"
    else:
        cut = f" ({show(case.disconnected_bps / result.demand_bps, '%')} has no path left)"
        harm = f"{show(own.loss, '%')} of the demand lost{cut * bool(case.disconnected_bps)}"
    if round(always := result.intact.outcomes[label].loss, 6):
        harm += f", against {show(always, '%')} with nothing failed"
    return f"{label} is {case.name}, with {harm}."
