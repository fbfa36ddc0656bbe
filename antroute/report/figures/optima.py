"""The best possible mean delay through a run, from the few stretches for which it was solved."""

import math
from itertools import groupby
from pathlib import PurePath

import numpy as np

from antroute.results.comparison import Comparison
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.traffic import TrafficSettings

Stretch = tuple[float, float, float]  # start, stop and delay

_ONE_MATRIX = ("uniform", "gravity", "topology", ".csv", ".tsv", ".txt", ".xml", ".demands")


def optima(result: Comparison) -> list[Stretch]:
    """A solution holds whenever the same events and traffic are in force, as after a repair."""
    scenario, bounds = result.scenario, result.bounds
    solved = [(bounds.from_s, bounds.until_s, bounds.delay_mean_s)]
    solved += [(episode.start, episode.end, episode.optimal_delay) for episode in result.episodes]
    known = [(start, stop, delay) for start, stop, delay in solved if delay is not None]
    causes = [_of_event(event) for event in scenario.events if event.kind != "mark"]
    starts, stops, steady = np.array(causes + list(map(_of_traffic, scenario.traffic))).T
    edges = [*starts, *stops, *(time for stretch in solved for time in stretch[:2])]
    times = np.unique(np.clip([0, *edges, scenario.duration], 0, scenario.duration))

    # What is in force between each time and the next. A stretch with an unsteady cause is unique.
    active = (starts <= times[:-1, None]) & (times[:-1, None] < stops)
    states = [row.tobytes() if steady[row].all() else at for at, row in enumerate(active)]
    delays = {
        state: delay
        for start, stop, delay in known
        for state in states[slice(*np.searchsorted(times, [start, stop]))]
    }
    stretches, first = [], 0
    for delay, same in groupby(map(delays.get, states)):
        last = first + len(list(same))
        if delay is not None:
            stretches.append((float(times[first]), float(times[last]), delay))
        first = last
    return stretches


def _of_event(event: EventSettings) -> tuple[float, float, bool]:
    """From when until when it may be in force, and whether it is the same throughout."""
    if event.mtbf:  # the last repair may come after `until`
        return event.at, math.inf, False
    if event.every:
        return event.at, event.until or math.inf, False
    return event.at, event.at + (event.duration or math.inf), True


def _of_traffic(traffic: TrafficSettings) -> tuple[float, float, bool]:
    """Likewise. A name that is not a file's may be a folder's, with a series of matrices."""
    matrix = traffic.matrix
    named = isinstance(matrix, str | PurePath) and not str(matrix).startswith("<")
    name = PurePath(str(matrix).strip().lower())
    single = not named or (name.suffix or str(name)) in _ONE_MATRIX
    return traffic.start, traffic.stop or math.inf, single
