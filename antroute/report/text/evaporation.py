"""An evaporation study in a few sentences, and as tables."""

from statistics import fmean

from antroute.report.text.comparison import replications
from antroute.report.text.events import event_measures, event_rows
from antroute.report.text.findings import few
from antroute.report.text.glossary import terms_of
from antroute.report.text.measures import DELAY, LOSS, OF_EVENT, OF_RUN, by_seed, mean
from antroute.report.text.numbers import interval, setting, written
from antroute.report.text.rankings import Ranking, rank
from antroute.report.text.tables import TextTable
from antroute.results.comparison import Comparison, EvaporationStudy
from antroute.results.statistics import estimate
from antroute.units import share

NONE = "0"
STEADY = "steady delay"
STEADY_MEANING = "The mean delay in the ten seconds before the event."


def evaporation_finding(result: EvaporationStudy) -> str:
    """What the rate did to each protocol in the whole run, and in the event that it moved most."""
    sentences = [_of_protocol(result, label) for label in sorted(result.by_rate.protocols)]
    sentences.sort(key=lambda text: text.startswith("Evaporation made no"))
    single = len({run.seed for point in result.by_rate for run in point.runs}) == 1
    return " ".join(sentences + ["That is on one seed, which gives no interval."] * single)


def by_rate(result: EvaporationStudy) -> dict[float, Comparison]:
    """The points by rising rate, which may have been given as text."""
    points = {share(point.settings[result.RATE]): point for point in result.by_rate}
    return {rate: points[rate] for rate in sorted(points)}


def evaporation_table(result: EvaporationStudy) -> TextTable:
    """What followed each event, for each protocol at each rate."""
    names, episodes = event_measures(result.by_rate), result.by_rate[0].episodes
    several = len(episodes) > 1

    def steady(point: Comparison, label: str, event: int) -> str:
        runs = point.runs_of(label)
        return interval(estimate(run.incidents[event].delay_before_s for run in runs), "s")

    rows = [
        [*[episode.label] * several, label, f"{rate:g}", steady(point, label, event), *row[1:]]
        for event, episode in enumerate(episodes)
        for label in result.by_rate.protocols
        for rate, point in by_rate(result).items()
        for row in event_rows(point, event, names)
        if row[0] == label
    ]
    labels = [*["event"] * several, "protocol", "evaporation"]
    header = [*labels, STEADY, *(OF_EVENT[name].heading for name in names)]
    title = "Events" if several else f"Event: {episodes[0].label}"
    notes = [replications(result.by_rate[0])]
    return TextTable(
        title,
        header,
        rows,
        notes,
        len(labels),
        {STEADY: STEADY_MEANING} | terms_of(*result.by_rate),
    )


def period_table(result: EvaporationStudy) -> TextTable:
    """Loss and mean delay at each rate, while the first event recurs at each period."""
    periods, names = result.by_period.vary[result.PERIOD], (LOSS, DELAY)
    rows: dict[tuple[str, str], list[str]] = {}
    for label in result.by_period.protocols:
        for point in result.by_period:
            key = label, setting(point.settings[result.RATE])
            at = 2 * periods.index(point.settings[result.PERIOD])
            rows.setdefault(key, ["–"] * 2 * len(periods))[at : at + 2] = (
                written(mean(point, label, name).mean, OF_RUN[name].unit) for name in names
            )
    header = [f"{OF_RUN[n].heading}, {setting(period)} s" for period in periods for n in names]
    return TextTable(
        "With the event recurring, by its period",
        ["protocol", "evaporation", *header],
        [[*key, *cells] for key, cells in rows.items()],
        labels=2,
    )


def _of_protocol(result: EvaporationStudy, label: str) -> str:
    """Loss decides between rates. Delay decides between those that are not behind on loss."""
    points = {f"{rate:g}": p for rate, p in by_rate(result).items() if label in p.protocols}
    loss = rank({rate: by_seed(point, LOSS)[label] for rate, point in points.items()}, "%")
    delays = {rate: by_seed(point, DELAY)[label] for rate, point in points.items()}
    delay = rank(delays, "s")
    if not delay.means:
        return f"{label} delivered no packet at any rate."
    if not (loss.behind or delay.behind):
        text = f"Evaporation made no clear difference to {label}’s loss or mean delay."
    else:
        text = f"{label}’s loss {_clause(loss)}, and its mean delay {_clause(delay)}."
    fit = rank({rate: own for rate, own in delays.items() if rate not in loss.behind}, "s")
    rates = [rate for rate in sorted(fit.leaders, key=float) if rate != NONE]
    rates += [rate for rate in delay.means if rate != NONE]
    if not rates or NONE not in points:
        return text
    return text + _settling(points[NONE], points[rates[0]], label, rates[0])


def _clause(ranking: Ranking) -> str:
    """The best rates, against no evaporation if that is behind, or else against the worst."""
    figures = ranking.figures
    best = figures[ranking.leaders[0]]
    if not ranking.behind:
        return "did not clearly depend on the rate" if ranking.unclear else f"stayed at {best}"
    rival = NONE if NONE in ranking.behind else ranking.behind[-1]
    text = f"was lowest {_at(ranking.leaders)} ({best}), against {figures[rival]} {_at([rival])}"
    return text + f", though not clearly lower than {_at([NONE])}" * (NONE in ranking.unclear)


def _at(rates: list[str]) -> str:
    if rates == [NONE]:
        return "with no evaporation"
    return f"at an evaporation of {few(sorted(rates, key=float))}"


def _settling(without: Comparison, best: Comparison, label: str, rate: str) -> str:
    """The event whose time to settle evaporation changed most, if it clearly changed any."""
    sentences = {}
    for event, episode in enumerate(without.episodes):
        name = "adaptation_s" if episode.optimal_delay else "recovery_s"
        times = {
            key: {run.seed: getattr(run.incidents[event], name) for run in point.runs_of(label)}
            for key, point in ((NONE, without), (rate, best))
        }
        whole = episode.end - episode.start  # never is at least this
        ranking = rank(
            {
                key: {s: whole if t is None else t for s, t in own.items()}
                for key, own in times.items()
            },
            "s",
        )
        if ranking.behind:
            faded, kept = (_took(list(times[key].values())) for key in (rate, NONE))
            sentences[abs(ranking.means[rate] - ranking.means[NONE])] = (
                f" After “{episode.label}”, {label}’s {OF_EVENT[name].heading} {kept} "
                f"with no evaporation, and {faded} at {rate}."
            )
    return sentences[max(sentences)] if sentences else ""


def _took(times: list[float | None]) -> str:
    settled = [time for time in times if time is not None]
    if len(settled) == len(times):
        return f"took {written(fmean(settled), 's')}"
    return "never came" + f" on {len(times) - len(settled)} of {len(times)} seeds" * bool(settled)
