"""The replay: what it shows of a comparison, and its place in a page."""

import json
import zlib
from base64 import b64encode
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from antroute.drawing.geometry import lanes, places
from antroute.drawing.style import LOAD_COLOURS, colours
from antroute.engine.results import Run, Trace
from antroute.report.figures.events import moments
from antroute.report.figures.series import same_seed, series
from antroute.report.figures.trails import liveliest
from antroute.report.html.markup import asset, tag
from antroute.results.comparison import Comparison

HOP_FRAMES = 1.5  # how long an ant is shown on each link, however quick it really was
MOST_HOPS_SHOWN = 12  # of one ant
TRAIL_BYTES = 6_000_000  # for all protocols together, before they are compressed
LOAD_BYTES = 3_000_000  # likewise; protocols past the first two are left out to meet it


def replay_html(result: Comparison) -> str:
    """The player with its data and scripts, and a note on how to read it."""
    data = replay_data(result)
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    notes = [
        f"Seed {result.runs[0].seed}. Click a router to see its table.",
        "The half of a link nearer to a router shows the load that leaves it.",
        "A wedge points from a router to its next hop, as wide as that hop’s share of the trail;",
        "for a protocol without trails, of the route.",
        "The ants are a sample. Each sets out at its true time and takes its true path,",
        "but is slowed a great deal so that it can be seen.",
    ]
    if len(data["watched"]) < result.network.size:
        notes.append(f"Trails are kept for the {len(data['watched'])} most affected destinations.")
    if len(data["runs"]) < len(result.protocols):
        notes.append("Some protocols are left out; antroute report --protocol chooses others.")
    return "".join(
        [
            f"<style>{asset('replay.css')}</style>",
            asset("replay.html"),
            tag("p", " ".join(notes), "note"),
            f'<script id="data" type="application/json">{text}</script>',
            f'<script type="module">{asset("map.js")}\n{asset("replay.js")}</script>',
        ]
    )


def replay_data(result: Comparison) -> dict[str, Any]:
    network, runs, palette = result.network, in_pairs(same_seed(result)), colours(result.protocols)
    trace, duration = runs[0].trace, result.scenario.duration
    frames, watched = len(trace.frame_time) - 1, trace.watched
    runs = runs[: max(2, LOAD_BYTES // (frames * network.arcs))]
    rows = np.arange(len(watched))[: max(1, TRAIL_BYTES // (len(runs) * frames * network.arcs))]
    if (liveliest_row := liveliest(result, runs)[1]) not in rows:
        rows[-1] = liveliest_row
    points = places(network)
    width, height = np.maximum(np.ptp(points, axis=0), 1e-3).tolist()
    return {
        "names": network.names,
        "points": points.round(4).tolist(),
        "width": width,
        "height": height,
        "source": network.source.tolist(),
        "target": network.target.tolist(),
        "lane": lanes(network).tolist(),
        "scale": [to_hex(colour) for colour in LOAD_COLOURS(np.linspace(0, 1, 51))],
        "duration": duration,
        "frames": frames,
        "hopFrames": HOP_FRAMES,
        "start": opening_frame(result, frames),
        "events": [{"from": e.start, "to": e.end, "label": e.label} for e in moments(result)],
        "watched": watched[rows].tolist(),
        "destination": rows.tolist().index(liveliest_row),
        "runs": [_run_data(run, rows) | {"colour": palette[run.protocol]} for run in runs],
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


def journeys(trace: Trace) -> list[tuple[float, list[int]]]:
    """Each sampled ant's time of setting out, counted in frames, and the arcs that it crossed."""
    found: dict[float, tuple[float, list[int]]] = {}
    frame = trace.frame_time[1]
    for ant, arc, departure, _ in trace.ant_hops.tolist():
        found.setdefault(ant, (round(float(departure / frame), 2), []))[1].append(int(arc))
    return [(start, arcs[:MOST_HOPS_SHOWN]) for start, arcs in found.values()]


def _run_data(run: Run, rows: np.ndarray) -> dict[str, Any]:
    trace = run.trace
    delay, _, loss = series(trace, trace.frame_time)
    return {
        "label": run.protocol,
        "load": _packed(np.rint(100 * trace.frame_utilisation.astype(float))),
        "working": _packed(trace.frame_working),
        "trails": _packed(trace.frame_trails[:, rows]),
        "ants": [[start, *arcs] for start, arcs in journeys(trace)],
        "delay": _listed(delay),
        "loss": _listed(loss),
    }


def _packed(frames: np.ndarray) -> str:
    """Bytes by frame, as differences from the frame before, deflated and in base 64."""
    changes = np.diff(frames.astype(np.uint8), axis=0, prepend=np.uint8(0))
    return b64encode(zlib.compress(changes.tobytes(), 3)).decode()


def _listed(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values]
