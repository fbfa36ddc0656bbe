"""The replay: what it shows of a comparison, and its place in a page."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from antroute.drawing.geometry import lanes, places
from antroute.drawing.style import LOAD_COLOURS, colours
from antroute.engine.results import Run, Trace
from antroute.network.model import Network
from antroute.report.figures.events import moments
from antroute.report.figures.series import same_seed, series
from antroute.report.figures.trails import liveliest
from antroute.report.html.markup import asset
from antroute.results.comparison import Comparison

HOP_FRAMES = 1.5  # how long an ant is shown on each link, however quick it really was
MOST_HOPS_SHOWN = 12  # of one ant
TRAIL_BYTES = 6_000_000  # for all protocols together, before they are compressed
LOAD_BYTES = 3_000_000  # likewise; protocols past the first two are left out to meet it
MAP_SCRIPTS = "basics", "graph", "camera", "map", "table", "board", "chart"


def replay_html(result: Comparison) -> str:
    """The player with its data and scripts."""
    text = json.dumps(replay_data(result), separators=(",", ":"), allow_nan=False)
    data = '<script id="data" type="application/json">' + text.replace("<", "\\u003c") + "</script>"
    return with_map(asset("replay.html") + data, asset("replay.js"))


def with_map(html: str, script: str) -> str:
    """Some HTML and its script, with the parts of the map that they build on."""
    scripts = "\n".join([*(asset(f"map/{name}.js") for name in MAP_SCRIPTS), script])
    style, templates = f"<style>{asset('map/board.css')}</style>", asset("map/board.html")
    return f'{style}{html}{templates}<script type="module">{scripts}</script>'


def map_data(network: Network) -> dict[str, Any]:
    """What the map needs to know of a network."""
    return {
        "names": network.names,
        "points": places(network).round(4).tolist(),
        "source": network.source.tolist(),
        "target": network.target.tolist(),
        "reverse": network.reverse.tolist(),
        "lane": lanes(network).tolist(),
        "scale": [to_hex(colour) for colour in LOAD_COLOURS(np.linspace(0, 1, 51))],
    }


def replay_data(result: Comparison) -> dict[str, Any]:
    network, runs, palette = result.network, in_pairs(same_seed(result)), colours(result.protocols)
    trace, scenario = runs[0].trace, result.scenario
    frames, watched = len(trace.frame_time) - 1, trace.watched
    runs = runs[: max(2, LOAD_BYTES // (frames * network.arcs))]
    layers = sum(1 + (run.trace.frame_strength is not None) for run in runs)
    rows = np.arange(len(watched))[: max(1, TRAIL_BYTES // (layers * frames * network.arcs))]
    if (liveliest_row := liveliest(result, runs)[1]) not in rows:
        rows[-1] = liveliest_row
    moving = scenario.drift or scenario.network.schedule or any(e.delay for e in scenario.events)
    kept = watched[rows].tolist()
    pairs = [] if trace.pairs is None else trace.pairs[["source", "target"]].tolist()
    return map_data(network) | {
        "delay": None if moving else network.delay.tolist(),
        "seed": runs[0].seed,
        "format": result.stored_format,
        "protocols": len(result.protocols),
        "duration": scenario.duration,
        "frames": frames,
        "hopFrames": HOP_FRAMES,
        "start": opening_frame(result, frames),
        "events": [{"from": e.start, "to": e.end, "label": e.label} for e in moments(result)],
        "watched": kept,
        "pairs": [pair for pair in pairs if pair[1] in kept],
        "destination": int(watched[liveliest_row]),
        "runs": [_run_data(run, rows, network) | {"colour": palette[run.protocol]} for run in runs],
    }


def in_pairs(runs: list[Run]) -> list[Run]:
    """The first run, then the first rival that has no ants, then the others."""
    rival = next((run for run in runs[1:] if not len(run.trace.ant_hops)), None)
    return sorted(runs, key=lambda run: (run is not runs[0], run is not rival))


def opening_frame(result: Comparison, frames: int) -> int:
    """A little before the first event, or else the end of the warm-up."""
    scale = frames / result.scenario.duration
    starts = [scale * episode.start - 0.06 * frames for episode in result.episodes if episode.start]
    return max(1, round(min(starts, default=scale * result.scenario.warmup)))


def journeys(hops: Iterable[Sequence[float]], unit: float = 1) -> list[tuple[float, list[int]]]:
    """Each sampled ant's time of setting out, counted in units, and the arcs that it crossed."""
    found: dict[float, tuple[float, list[int]]] = {}
    for ant, arc, departure, _ in hops:
        found.setdefault(ant, (round(float(departure / unit), 3), []))[1].append(int(arc))
    return [(start, arcs[:MOST_HOPS_SHOWN]) for start, arcs in found.values()]


def data_shares(trace: Trace) -> np.ndarray:
    """By frame, watched destination and arc, in 255ths. Format 1 has only the trails' shares."""
    return trace.frame_trails if trace.frame_routes is None else trace.frame_routes


def strengths(trace: Trace, rows: np.ndarray, network: Network) -> np.ndarray | None:
    """By frame, row and arc: the square root of a trail's share of the row's strongest ever."""
    if trace.frame_strength is None:
        return None
    totals = np.nan_to_num(trace.frame_strength[:, rows]).astype(np.float32)
    laid = trace.frame_trails[:, rows] * totals[..., network.source]
    laid *= network.source != trace.watched[rows, None]
    return np.sqrt(laid / laid.max(axis=(0, 2), keepdims=True).clip(1e-30))


def _run_data(run: Run, rows: np.ndarray, network: Network) -> dict[str, Any]:
    trace, strength = run.trace, strengths(run.trace, rows, network)
    delay, _, loss = series(trace, trace.frame_time)
    return {
        "label": run.protocol,
        "load": _packed(np.rint(100 * trace.frame_utilisation.astype(float))),
        "working": _packed(trace.frame_working),
        "shares": _packed(data_shares(trace)[:, rows]),
        "strength": None if strength is None else _packed(np.rint(50 * strength)),
        "ants": journeys(trace.ant_hops, trace.frame_time[1]),
        "delay": _listed(delay),
        "loss": _listed(loss),
    }


def _packed(frames: np.ndarray) -> str:
    """Bytes by frame, as differences from the frame before, deflated and in base 64."""
    changes = np.diff(frames.astype(np.uint8), axis=0, prepend=np.uint8(0))
    return b64encode(zlib.compress(changes.tobytes(), 3)).decode()


def _listed(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values]
