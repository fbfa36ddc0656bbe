"""The 1998 AntNet paper's experiments, rerun and set beside its published values."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import permutations
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from antroute.engine.results import Run
from antroute.errors import InputError
from antroute.execution.executor import portion
from antroute.execution.worker import Progress
from antroute.results.comparison import Comparison
from antroute.results.statistics import Estimate, estimate
from antroute.scenario.reading import load_scenario, ready_scenarios
from antroute.shown import Shown
from antroute.storage.folder import MANIFEST, Numbered, writing
from antroute.studies import batch

# By figure: what it ranks the protocols by, and roughly its share of the work at one load.
FIGURES = {
    8: ("throughput_bps", 1),
    11: ("delay_p90_s", 3),
    12: ("delay_during_s", 2),
    13: ("delay_p90_s", 20),
    15: ("delay_p90_s", 20),
    16: ("delay_during_s", 18),
}
JUDGED = ("antnet", "spf", "oracle")
THROUGHPUT_MARGIN = 0.05
DELAY_FACTOR = 2.0
CLEAR_LEAD = 1.1  # published values closer than this are a tie
QUICK_SCALE = 0.4

# In figures 12 and 16, as shares of the measured time.
DURING, AFTER = (0.41, 0.51), (0.7, 0.99)

_LOAD = "traffic.1.session_gap"


@dataclass(frozen=True)
class Reading:
    """One published value and ours. The published one is infinite if it was off the chart."""

    figure: int
    session_gap_s: float | None  # in the figures that vary it
    protocol: str
    metric: str
    published: float
    ours: Estimate

    @property
    def met(self) -> bool | None:
        """Whether ours is close enough to it. None if this value is not a target."""
        if self.protocol not in JUDGED or self.ours.mean is None or not self.published:
            return None
        ratio = self.ours.mean / self.published
        if self.metric == "throughput_bps":
            return abs(ratio - 1) <= THROUGHPUT_MARGIN
        if self.metric == FIGURES[self.figure][0]:
            return 1 / DELAY_FACTOR <= ratio <= DELAY_FACTOR
        return None


@dataclass(frozen=True)
class Ranking:
    """The pairs of protocols that the paper sets clearly apart, each with its winner first."""

    figure: int
    session_gap_s: float | None
    kept: tuple[tuple[str, str], ...]
    reversed: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Reproduction(Shown):
    readings: tuple[Reading, ...]
    folder: Path | None = None  # where the table is stored

    def points(self) -> dict[tuple[int, float | None], list[Reading]]:
        """The readings by figure and load."""
        grouped: dict[tuple[int, float | None], list[Reading]] = {}
        for reading in self.readings:
            grouped.setdefault((reading.figure, reading.session_gap_s), []).append(reading)
        return grouped

    def rankings(self) -> list[Ranking]:
        return [_ranking(*point, readings) for point, readings in self.points().items()]

    def rows(self) -> list[dict[str, Any]]:
        """A tidy table, with a row for each reading."""
        return [
            asdict(reading)
            | {
                "published": reading.published if reading.published < math.inf else None,
                "ours": reading.ours.mean,
                "half_width": reading.ours.half_width,
                "seeds": reading.ours.n,
                "met": reading.met,
            }
            for reading in self.readings
        ]

    def to_dict(self) -> dict[str, Any]:
        rankings, folder = list(map(asdict, self.rankings())), self.folder and str(self.folder)
        return {"readings": self.rows(), "rankings": rankings, "folder": folder}


def reproduce_paper(
    figures: Iterable[int] = tuple(FIGURES),
    *,
    effort: str = "usual",
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Rerun figures of the paper at their heaviest loads, with three seeds.

    The `effort` "quick" takes one seed and shorter runs, and "full" every load and ten seeds.
    With `out`, runs are kept in folders beneath it, and none is done twice.
    `jobs`, `scheduler` and `progress` are as for `run`.
    """
    figures, usual_seeds = sorted(set(figures)), {"quick": 1, "usual": 3, "full": 10}
    if not figures or not FIGURES.keys() >= set(figures):
        raise InputError(f"give figures from {', '.join(map(str, FIGURES))}, not {figures}")
    if effort not in usual_seeds:
        raise InputError(f'the effort is "quick", "usual" or "full", not {effort!r}')
    seeds = usual_seeds[effort] if seeds is None else seeds
    place = None if out is None else _place(Path(out).expanduser())
    loads = {figure: _loads(figure, effort == "full") for figure in figures}
    work = np.cumsum([0, *(FIGURES[figure][1] * len(loads[figure]) for figure in figures)])
    readings: list[Reading] = []
    for figure, span in zip(figures, np.column_stack([work[:-1], work[1:]]), strict=True):
        how: dict[str, Any] = {"seeds": seeds, "jobs": jobs, "scheduler": scheduler, "out": place}
        how["progress"] = portion(progress, *span / work[-1])
        comparisons = _simulate(figure, loads[figure], effort == "quick", how)
        for load, comparison in zip(loads[figure], comparisons, strict=True):
            readings += _readings(figure, load, comparison)
    if place is None:
        return Reproduction(tuple(readings))
    facts = {"figures": figures, "effort": effort, "seeds": seeds}
    with writing(place, "paper", facts, "summary") as store:
        result = Reproduction(tuple(readings), store.folder)
        store.put_table("paper", result.rows())
    return result


@cache
def published() -> dict[tuple[int, float | None, str], dict[str, float]]:
    """The paper's values by figure, session gap and protocol, and then by metric."""
    file = ready_scenarios()["paper/figure-8"].with_name("published.csv")
    lines = (line for line in file.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    values = {}
    for row in csv.DictReader(lines):
        figure, gap, protocol = (row.pop(key) for key in ("figure", "session_gap_s", "protocol"))
        point = int(figure), float(gap) if gap else None, protocol
        values[point] = {metric: float(text) for metric, text in row.items() if text}
    return values


def _place(out: Path) -> Numbered:
    """One figure's folder, which an interrupted run names, stands for the folder of them all."""
    return Numbered(out.resolve().parent if (out / MANIFEST).exists() else out, resume=True)


def _loads(figure: int, every: bool) -> list[float | None]:
    """A figure's session gaps, the heaviest load last."""
    gaps = list(dict.fromkeys(gap for number, gap, _ in published() if number == figure))
    return gaps if every else gaps[-1:]


def _simulate(
    figure: int, loads: list[float | None], quick: bool, how: dict[str, Any]
) -> Iterable[Comparison]:
    name = f"paper/figure-{figure}"
    if quick:
        return [batch.run(name, settings=_shortened(name), **how)]
    return batch.sweep(name, {_LOAD: loads}, **how) if loads[0] else [batch.run(name, **how)]


def _shortened(name: str) -> dict[str, Any]:
    """Settings that shrink a scenario's timetable and leave its load as it is."""
    scenario = load_scenario(name)
    times = {key: getattr(scenario, key) for key in ("duration", "warmup", "resolution")}
    for number, part in enumerate(scenario.traffic, 1):
        keys = ["start", "stop"] if part.stop else ["start"]
        # Long sessions take minutes to build up their load, so they must shrink too.
        if part.session_gap and part.session_packets * (part.packet_gap or 0) > 10:
            keys += ["session_gap", "session_packets"]
        times |= {f"traffic.{number}.{key}": getattr(part, key) for key in keys}
    shrunk = {key: QUICK_SCALE * value for key, value in times.items()}
    return {"name": f"{scenario.name}-quick", **shrunk}


def _readings(figure: int, load: float | None, comparison: Comparison) -> Iterator[Reading]:
    metrics: dict[str, Callable[[Run], float | None]] = {}
    if FIGURES[figure][0] == "delay_during_s":
        mean = partial(_mean_over, comparison.scenario.warmup)
        metrics["throughput_bps"] = partial(mean, DURING, "throughput_bps")
        metrics["delay_during_s"] = partial(mean, DURING, "delay_mean_s")
        metrics["delay_after_s"] = partial(mean, AFTER, "delay_mean_s")
    for protocol in comparison.protocols:
        for metric, value in published()[figure, load, protocol].items():
            ours = map(metrics.get(metric, attrgetter(metric)), comparison.runs_of(protocol))
            yield Reading(figure, load, protocol, metric, value, estimate(ours))


def _mean_over(warmup: float, span: tuple[float, float], series: str, run: Run) -> float:
    """A time series' mean height, as one would read it off the paper's curve."""
    time = run.trace.time
    middles = ((time[:-1] + time[1:]) / 2 - warmup) / (time[-1] - warmup)
    return float(np.nanmean(getattr(run.trace, series)[(span[0] < middles) & (middles < span[1])]))


def _ranking(figure: int, load: float | None, readings: list[Reading]) -> Ranking:
    metric = FIGURES[figure][0]
    power = -1 if metric == "throughput_bps" else 1  # so that less is better
    values = [
        (reading.protocol, reading.published**power, reading.ours.mean**power)
        for reading in readings
        if reading.metric == metric and reading.ours.mean
    ]
    pairs: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for (winner, theirs, ours), (loser, their_other, our_other) in permutations(values, 2):
        if theirs * CLEAR_LEAD < their_other:
            pairs[ours < our_other].append((winner, loser))
    return Ranking(figure, load, tuple(pairs[True]), tuple(pairs[False]))
