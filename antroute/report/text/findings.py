"""A comparison in a few sentences, which do not depend on the order of its protocols."""

from collections import Counter

from antroute.report.text.measures import DELAY, LOSS, Measure, by_seed, measured
from antroute.report.text.numbers import counted, listed
from antroute.report.text.places import by_link, highest_peak, peak_time
from antroute.report.text.rankings import Ranking, rank
from antroute.results.comparison import Comparison
from antroute.units import written

FLATTERING_LOSS = 0.01  # more than another protocol's
MOST_NAMED = 3  # in one list


def comparison_finding(result: Comparison) -> str:
    """Who lost least and where the most was lost; who was quickest; who did not recover."""
    if not any(run.sent for run in result.runs):
        return "No packet was sent after the warm-up, so there is nothing to compare."
    judged = {name: measure for name, measure in measured([result]).items() if measure.judged}
    rankings = {name: ranking_of(result, name, own) for name, own in judged.items()}
    loss, delay = rankings[LOSS], rankings[DELAY]
    remarks = {LOSS: _where_lost(result, loss), DELAY: _flattered(delay, loss)}
    clauses = [_clause(rankings[name], own) + remarks.get(name, "") for name, own in judged.items()]
    seeds = min(map(len, loss.seeds.values()))
    basis = f"Over {seeds} seeds" if seeds > 1 else "On one seed, which gives no interval"
    sentences = [f"{basis}, {clauses[0]}", *(text[0].upper() + text[1:] for text in clauses[1:])]
    return " ".join(filter(None, [*sentences, _overload(result), _unrecovered(result)]))


def ranking_of(point: Comparison, name: str, measure: Measure) -> Ranking:
    return rank(by_seed(point, name), measure.unit, more_is_better=measure.more_is_better)


def few(names: list[str]) -> str:
    """A list of names, cut short if it is long."""
    rest = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], counted(rest, "other")] if rest > 1 else names)


def _clause(ranking: Ranking, measure: Measure) -> str:
    if not ranking.means:
        return f"{measure.heading} is unknown."
    figures, leaders = ranking.figures, few(ranking.leaders)
    best = figures[ranking.leaders[0]]

    def each(labels: list[str]) -> str:
        if len(labels) <= MOST_NAMED:
            return listed(f"{figures[label]} under {label}" for label in labels)
        return f"from {each(labels[:1])} to {each(labels[-1:])}"

    if not (ranking.behind or ranking.unclear):
        return f"{measure.heading} was {best} under {leaders}{' alike' * (len(figures) > 1)}."
    if not ranking.behind:
        return f"{measure.heading} did not clearly differ: {each(list(figures))}."
    extreme = "highest" if measure.more_is_better else "lowest"
    text = f"{measure.heading} was {extreme} under {leaders} ({best}), "
    text += f"against {each(ranking.behind)}"
    if close := [f"{label} ({figures[label]})" for label in ranking.unclear]:
        text += f"; {few(close)} {'was' if len(close) == 1 else 'were'} not clearly behind"
    return f"{text}."


def _where_lost(result: Comparison, loss: Ranking) -> str:
    """The event and the link that account for most of the worst loss, if any do."""
    if not loss.behind:
        return ""
    worst = loss.behind[-1]
    runs, warmup = result.runs_of(worst), result.scenario.warmup
    dropped = sum(sum(run.dropped.values()) for run in runs)
    during = Counter[str]()
    for incident in (own for run in runs for own in run.incidents if own.at_s >= warmup):
        during[incident.event] += round(incident.lost)
    places = [f"during “{event}”" for event, lost in during.items() if lost > dropped / 2][:1]
    if (by_arc := len(runs) * by_link(runs, "link_dropped")).max(initial=0) > dropped / 2:
        places.append(f"on {result.network.arc_name(int(by_arc.argmax()))}")
    return f" Most of {worst}’s loss came {', and most '.join(places)}." if places else ""


def _overload(result: Comparison) -> str:
    """Where and when the worst overload was, and who else had one."""
    worst = {label: highest_peak(result.runs_of(label)) for label in sorted(result.protocols)}
    over = [run for run in worst.values() if round(run.peak_utilisation, 3) > 1 and run.peak_link]
    if not over or over[0].goodput_bps is not None:  # TCP overloads links by design
        return ""
    run, *others = sorted(over, key=lambda run: -round(run.peak_utilisation, 3))
    load = f"{written(run.peak_utilisation, '%')} at {peak_time(run)}"
    more = [f"{own.protocol} ({written(own.peak_utilisation, '%')})" for own in others]
    also = f"; {few(more)} also overloaded a link" if more else ""
    best = run.optimal_peak_utilisation or 0
    fated = f" No routing could have stayed below {written(best, '%')}." * (best > 1)
    return f"Under {run.protocol}, {run.peak_link} was offered up to {load}{also}.{fated}"


def _flattered(delay: Ranking, loss: Ranking) -> str:
    """What the delays leave out."""
    text = ""
    for label in delay.leaders if delay.behind or delay.unclear else ():
        if loss.means[label] - min(loss.means.values()) >= FLATTERING_LOSS:
            lost = written(loss.means[label], "%")
            text += f" But {label}’s delay leaves out the {lost} of packets that it lost."
    if silent := sorted(loss.means.keys() - delay.means.keys()):
        text += f" No packet was delivered under {few(silent)}."
    for label in delay.means:
        if empty := list(delay.seeds[label].values()).count(None):
            text += f" Under {label}, nothing arrived in {counted(empty, 'seed')}."
    return text


def _unrecovered(result: Comparison) -> str:
    """The protocols that on every seed never recovered from an event, and from which."""
    failing: dict[tuple[int, ...], list[str]] = {}
    for label in sorted(result.protocols):
        events = enumerate(zip(*(run.incidents for run in result.runs_of(label)), strict=True))
        if never := tuple(at for at, seeds in events if all(i.recovery_s is None for i in seeds)):
            failing.setdefault(never, []).append(label)
    return " ".join(
        f"{few(labels)} did not recover during “{result.episodes[first].label}”"
        + f" or {counted(len(more), 'other event')}" * bool(more)
        + "."
        for (first, *more), labels in list(failing.items())[:MOST_NAMED]
    )
