"""One router's trails toward one destination, through time."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import INK, figure, in_units, legend, narrow, short
from antroute.engine.results import Run, Trace
from antroute.errors import InputError, suggest
from antroute.report.figures.events import MOST_EVENTS_NAMED, name_events, time_axis
from antroute.report.figures.series import frames_between, same_seed
from antroute.report.text.events import extents
from antroute.results.comparison import Comparison

# Tol's light colours, so that no port is taken for a protocol. The last is for the rest.
PORT_COLOURS = (
    *("#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#AAAA00"),
    "#DDDDDD",
)
BARE: dict[str, Any] = {"facecolor": "white", "edgecolor": "#777777", "hatch": "/////", "lw": 0}
CANDIDATES = 8  # of the destinations that an event affects most


def trails(
    result: Comparison,
    router: str | None = None,
    destination: str | None = None,
    seed: int | None = None,
) -> Figure:
    """How a router shares its trail among its ports, or its routes if a protocol has no trails.

    `result` is a comparison, and `seed` picks its runs, by default the first.
    By default the router and destination are those whose shares the first event moved most.
    """
    network, runs = result.network, same_seed(result, seed)
    here, row = liveliest(result, runs, router, destination)
    ports = np.arange(network.first[here], network.first[here + 1])
    times, target = runs[0].trace.frame_time[1:], runs[0].trace.watched[row]
    shares = np.array([run.trace.frame_trails[:, row, ports].T for run in runs]) / 255
    order = np.argsort(-shares.sum(axis=(0, 2)), kind="stable")
    names = [f"via {network.port_name(arc)}" for arc in ports[order]]
    shares = shares[:, order]
    if len(ports) > (most := len(PORT_COLOURS)):
        shares = np.add.reduceat(shares, np.arange(most), axis=1)
        names[most - 1 :] = [f"{len(ports) - most + 1} other ports"]
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)  # each was rounded
    gaps = {}
    with figure(9, 1.5 + 2 * narrow() + min(1.35, 0.5 + 3 / len(runs)) * len(runs)) as fig:
        panels = fig.subplots(len(runs), sharex=True, squeeze=False)[:, 0]
        for axes, run, own in zip(panels, runs, shares, strict=True):
            steps = np.append(0, times), np.hstack([own[:, :1], own])
            layers = axes.stackplot(*steps, colors=PORT_COLOURS, step="pre", linewidth=0)
            if (bare := ~steps[1].any(axis=0)).any():
                ants = len(run.trace.ant_hops)
                why = "no trail: it evaporated, or its path failed" if ants else "no route"
                gaps[why] = axes.fill_between(steps[0], 1.0 * bare, step="pre", **BARE)
            axes.set(ylim=(0, 1), yticks=(0, 0.5, 1), xlim=(0, times[-1]))
            level: Any = {} if narrow() else {"rotation": 0, "ha": "right", "y": 0.42}
            name = fill(short(run.protocol, 18), 9) if narrow() else short(run.protocol, 24)
            axes.set_ylabel(name, weight="bold", **level)
            in_units(axes.yaxis, "%")
            if len(result.episodes) <= MOST_EVENTS_NAMED:
                marks = [t for episode in extents(result) for t in (episode.start, episode.end)]
                axes.vlines(marks, 0, 1, color=INK, linewidth=0.9, linestyle=":")
        name_events(panels[0], result)
        time_axis(panels[-1], result.scenario.duration)
        ends = short(network.names[here]), short(network.names[target])
        title = f"Trails or routes at {ends[0]} toward {ends[1]}, seed {runs[0].seed}"
        panels[0].set_title(title, pad=24 if narrow() else 18)
        legend(fig, dict(zip(names, layers, strict=True)) | gaps)
    return fig


def liveliest(
    result: Comparison, runs: list[Run], router: str | None = None, destination: str | None = None
) -> tuple[int, int]:
    """The router, and the destination's place in `watched`, unless they are named already."""
    network = result.network
    trace = next((run.trace for run in runs if len(run.trace.ant_hops)), runs[0].trace)
    watched = trace.watched
    scores: Any = _movement(result, trace) + 1e-3 * (np.diff(network.first) > 1)
    scores /= 1 + np.arange(len(watched))[:, None] / CANDIDATES
    allowed = watched[:, None] != np.arange(network.size)
    if router is not None:
        allowed &= np.arange(network.size) == network.router(router)
    if destination is not None:
        if network.router(destination) not in watched:
            kept = suggest("", [network.names[index] for index in watched])
            raise InputError(
                f"trails toward {destination!r} were not kept in so large a run; {kept}"
            )
        allowed &= watched[:, None] == network.router(destination)
    allowed &= np.diff(network.first) > 0
    if not allowed.any():
        toward = "any destination" if destination is None else repr(destination)
        raise InputError(f"{router!r} has no trails toward {toward}; choose another router")
    row, here = np.unravel_index(np.where(allowed, scores, -1).argmax(), scores.shape)
    return int(here), int(row)


def _movement(result: Comparison, trace: Trace) -> np.ndarray:
    """By destination and router: the share of trail that moved from some ports to others."""
    duration, network = result.scenario.duration, result.network
    spans = ((episode.start, episode.end) for episode in result.episodes if episode.start > 0)
    start, stop = min(spans, default=(duration / 50, duration))
    shares = trace.frame_trails
    before = shares[frames_between(trace, 0.8 * start, start)].mean(axis=0)
    during = frames_between(trace, (start + stop) / 2, stop)
    change = (shares[during].mean(axis=0) - before) / 255
    alive = trace.frame_working[during].any(axis=0)  # a dead router's table says nothing

    def by_router(amounts: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(network.source, row, network.size) for row in amounts])

    return np.minimum(by_router(change.clip(0) * alive), by_router((-change).clip(0)))
