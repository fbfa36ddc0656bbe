"""A sweep in a few sentences, and as tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from antroute.report.text.comparison import (
    coverage,
    headings,
    main_measures,
    protocol_rows,
    replications,
)
from antroute.report.text.events import event_measures, event_rows
from antroute.report.text.findings import MOST_NAMED, few, ranking_of
from antroute.report.text.glossary import terms_of
from antroute.report.text.measures import OF_EVENT, Measure, by_seed, measured
from antroute.report.text.numbers import distinct, listed, setting, settings_text
from antroute.report.text.ordering import in_order, quantities
from antroute.report.text.rankings import BETTER, SAME, UNCLEAR, WORSE, Ranking, rank
from antroute.report.text.tables import Summary, TextTable
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Comparison, Sweep

WIDE_SHARE, WIDE_RATIO = 0.005, 0.1  # a gap in a share, and in anything else, that matters


def summary(result: Sweep) -> Summary:
    return Summary(sweep_finding(result), [sweep_table(result)], unfinished(result))


def tables(result: Sweep) -> dict[str, TextTable]:
    return {"summary": sweep_table(result), "events": sweep_event_table(result)}


def sweep_finding(result: Sweep) -> str:
    """Where one protocol parts from each rival, and what its own settings do to it.

    That protocol is the one whose option varies, or else the one that leads at most points.
    """
    result = in_order(result)
    judged = {name: measure for name, measure in measured(result).items() if measure.judged}
    rankings = {name: [ranking_of(p, name, own) for p in result] for name, own in judged.items()}
    varied = [p for p in result.protocols if f"protocols.{p}." in " ".join(result.vary)]

    def leads(label: str) -> list[int]:
        return [sum(label in at.leaders for at in points) for points in rankings.values()]

    subject = max(sorted(varied or result.protocols), key=leads)
    rivals = sorted(sorted(set(result.protocols) - {subject}), key=leads, reverse=True)
    sentences = []
    for name, measure in judged.items():
        if varied or not rivals:
            sentences.append(_extremes(result, subject, name, measure))
        if rivals:
            partings = (_parting(result, rankings[name], subject, r) for r in rivals[:MOST_NAMED])
            sentences.append(f"{subject}’s {measure.heading} was {'; '.join(partings)}.")
    if rest := rivals[MOST_NAMED:]:
        sentences.append(f"The table also has {few(rest)}.")
    if single := sum(len({run.seed for run in point.runs}) == 1 for point in result):
        which = "Each point" if single == len(result) else f"Of {len(result)} points, {single}"
        sentences.append(f"{which} had one seed, which gives no interval.")
    return " ".join(sentences).replace(f"protocols.{subject}.", "")


def sweep_table(result: Sweep) -> TextTable:
    """The comparison table's rows for every point, behind its settings."""
    columns = main_measures(result)
    rows = behind_settings(result, lambda point: protocol_rows(point, columns))
    notes = list(
        dict.fromkeys(n for point in result for n in (replications(point), *coverage(point)))
    )
    header = [*result.vary, *headings(columns)]
    return TextTable(
        result[0].scenario.name, header, rows, notes, len(result.vary) + 1, terms_of(*result)
    )


def sweep_event_table(result: Sweep) -> TextTable:
    """What followed each event, at every point."""
    names = event_measures(result)
    events = {(at, own.label) for point in result for at, own in enumerate(point.episodes)}
    several = len(events) != 1

    def rows(point: Comparison) -> list[list[str]]:
        return [
            [episode.label] * several + row
            for at, episode in enumerate(point.episodes)
            for row in event_rows(point, at, names)
        ]

    labels = [*result.vary, *["event"] * several, "protocol"]
    title = "Events" if several else f"Event: {events.pop()[1]}"
    header = [*labels, *(OF_EVENT[name].heading for name in names)]
    return TextTable(
        title, header, behind_settings(result, rows), [], len(labels), terms_of(*result)
    )


def behind_settings(
    result: Sweep, rows: Callable[[Comparison], list[list[str]]]
) -> list[list[str]]:
    keys = list(result.vary)
    return [
        [*(setting(point.settings[key]) for key in keys), *row]
        for point in in_order(result)
        for row in rows(point)
    ]


def _extremes(result: Sweep, subject: str, name: str, measure: Measure) -> str:
    """Where a protocol did best, as its options vary or else as anything does.

    Any other keys are held at the values at which its options matter most.
    """
    keys = [key for key in result.vary if key.startswith(f"protocols.{subject}.")] or [*result.vary]
    slices: dict[str, list[Comparison]] = {}
    for point in (point for point in result if subject in point.protocols):
        held = settings_text({key: own for key, own in point.settings.items() if key not in keys})
        only = replace(point, settings={key: point.settings[key] for key in keys})
        slices.setdefault(held, []).append(only)
    opening, found = f"{subject}’s {measure.heading}", {}
    for held, points in slices.items():
        values = {str(at): by_seed(point, name)[subject] for at, point in enumerate(points)}
        ranking = rank(values, measure.unit, more_is_better=measure.more_is_better)
        if not ranking.behind:
            continue
        best, worst, figures = ranking.leaders[0], ranking.behind[-1], ranking.figures
        last = [at for at in ranking.behind if ranking.verdict(at, worst) == SAME]
        good, bad, close = (
            _where(Sweep(tuple(points)), [*map(int, some)]) if some else ""
            for some in (ranking.leaders, last, ranking.unclear)
        )
        found[abs(ranking.means[worst] - ranking.means[best])] = (
            f"With {held}, " * bool(held)
            + f"{opening} was best {good} ({figures[best]}), against {figures[worst]} {bad}"
            + f"{', with no clear gap ' * bool(close)}{close}."
        )
    return (
        found[max(found)] if found else f"{opening} did not clearly depend on {listed(keys, 'or')}."
    )


def _parting(result: Sweep, rankings: list[Ranking], subject: str, rival: str) -> str:
    """Where the subject's measure was clearly below or above a rival's, and by how much."""
    met = {at: own for at, own in enumerate(rankings) if {subject, rival} <= own.means.keys()}
    verdicts = {at: own.verdict(subject, rival) for at, own in met.items()}
    if not met:
        return f"not measured beside {rival}’s"

    def gap(at: int) -> float:
        return abs(met[at].means[subject] - met[at].means[rival])

    def pair(at: int) -> str:
        means = met[at].means
        return " against ".join(distinct([means[subject], means[rival]], met[at].unit))

    clauses: list[str] = []
    for verdict in sorted({BETTER, WORSE} & {*verdicts.values()}):
        points = [at for at in met if verdicts[at] == verdict]
        widest = max(points, key=gap)
        word = "lower" if (verdict == BETTER) == (met[widest].sign > 0) else "higher"
        place = f" at {_values(result, widest)}" * (len(points) > 1)
        than = "" if clauses else f" than {rival}’s"
        least = WIDE_SHARE if (absolute := met[widest].unit == "%") else WIDE_RATIO
        wide = [at for at in points if gap(at) > least * (1 if absolute else met[at].means[rival])]
        where = _where(result, points)
        if 0 < len(wide) < len(points):
            where += f", by over {f'{100 * least:g} points' if absolute else f'{least:.0%}'} "
            where += _where(result, wide)
        clauses.append(f"{word}{than} {where} ({pair(widest)}{place})")
    if clauses:
        return ", but ".join(clauses) + ", with no clear gap elsewhere" * (
            UNCLEAR in verdicts.values()
        )
    if set(verdicts.values()) == {SAME}:
        return f"the same as {rival}’s at every point"
    return f"not clearly different from {rival}’s at any point"


def _where(result: Sweep, points: Sequence[int]) -> str:
    """Some of the points of an ordered sweep, by the one key that picks them out if any does."""
    if len(points) == len(result):
        return "at every point"
    for key, values in result.vary.items():
        place = dict(zip(map(repr, values), count()))
        taken = Counter(place[repr(result[at].settings[key])] for at in points)
        if sum(place[repr(point.settings[key])] in taken for point in result) > len(points):
            continue
        first, last = min(taken), max(taken)
        names = [setting(values[at]) for at in sorted(taken)]
        if len(taken) == last - first + 1 > 1 and quantities(values):
            if not first:
                return f"up to {key} = {names[-1]}"
            end = "up" if last == len(values) - 1 else f"to {names[-1]}"
            return f"from {key} = {names[0]} {end}"
        if len(names) <= MOST_NAMED:
            return f"at {key} = {listed(names)}"
    if len(points) == 1:
        return f"at {settings_text(result[points[0]].settings)}"
    return f"at {len(points)} of {len(result)} points"


def _values(result: Sweep, at: int) -> str:
    settings = result[at].settings
    return settings_text(settings) if len(settings) > 1 else setting(*settings.values())
