"""The replay as an animated GIF."""

import math
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patheffects import withStroke
from PIL import Image

from antroute.drawing.geometry import lanes, places
from antroute.drawing.style import (
    EVENT,
    EVENT_INK,
    FAILED,
    INK,
    LOAD_COLOURS,
    colours,
    figure,
    in_units,
    pixels,
    short,
)
from antroute.engine.results import Run
from antroute.network.model import Network
from antroute.report.figures.events import mark_events, name_events
from antroute.report.figures.series import same_seed, series
from antroute.report.figures.trails import liveliest
from antroute.report.html import replay
from antroute.results.comparison import Comparison
from antroute.units import written

MOST_BYTES = 2_000_000
STEPS = 3  # pictures for each frame of the replay, in which only the ants move
STEP_MS = 90
MOST_NAMED = 30
LOAD_LEVELS = 8  # a load that wavers within one level leaves its pixels as they were


def animation(result: Comparison, destination: str | None = None) -> bytes:
    """Two protocols through the events. If that is too large, pictures are left out evenly."""
    runs = replay.in_pairs(same_seed(result))[:2]
    palette = _palette([colours(result.protocols)[run.protocol] for run in runs])
    drawn = _pictures(result, runs, destination)
    pictures = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in drawn]
    stride = 1
    while True:
        file, (first, *rest) = BytesIO(), pictures[::stride]
        first.save(
            file, "GIF", save_all=True, append_images=rest, duration=STEP_MS * stride, loop=0
        )
        if file.tell() < MOST_BYTES:
            return file.getvalue()
        stride = STEPS * math.ceil(1.1 * max(stride / STEPS, 0.8) * file.tell() / MOST_BYTES)


def _palette(protocols: list[str]) -> Image.Image:
    """Every colour drawn, with the tints that smooth edges and lettering need."""
    inks = to_rgba_array([*protocols, "black", FAILED, EVENT_INK])[:, :3]
    tints = 1 + np.linspace(0, 1, 18)[:, None, None] * (inks - 1)
    loads = LOAD_COLOURS(np.linspace(0, 1, 4 * LOAD_LEVELS + 1))[:, :3]
    palette = Image.new("P", (1, 1))
    every = np.vstack([*tints[1:], loads, to_rgba_array(["white", EVENT])[:, :3]])
    palette.putpalette(np.rint(255 * every).astype(np.uint8).tobytes())
    return palette


def _pictures(
    result: Comparison, runs: list[Run], destination: str | None
) -> Iterator[Image.Image]:
    palette = colours(result.protocols)
    row, times = liveliest(result, runs, None, destination)[1], runs[0].trace.frame_time
    first = replay.opening_frame(result, len(times) - 1)
    over = max((episode.end for episode in result.episodes), default=times[-1])
    last = min(int(np.searchsorted(times, over + 0.08 * times[-1])), len(times) - 1)
    with figure(9, 5.4) as fig:
        fig.set(dpi=120, layout_engine="none")
        canvas, points = FigureCanvasAgg(fig), places(result.network)
        maps = [
            _Map(fig.add_axes((at / len(runs), 0.27, 1 / len(runs), 0.66)), result.network, points)
            for at in range(len(runs))
        ]
        chart = fig.add_axes((0.085, 0.1, 0.88, 0.125))
        for view, run in zip(maps, runs, strict=True):
            view.follow(run, row, palette[run.protocol])
            chart.plot(times[1:], series(run.trace, times).delay, color=palette[run.protocol])
        mark_events(chart, result)
        name_events(chart, result)
        chart.set_ylim(bottom=0)
        chart.locator_params(axis="y", nbins=2)
        chart.set_title("mean delay", size=8.5, pad=3)
        in_units(chart.yaxis, "s")
        in_units(chart.xaxis, "s")
        cursor = chart.axvline(0, color=INK, linewidth=1.2, animated=True)
        toward = short(result.network.names[runs[0].trace.watched[row]])
        key = (
            f"Wedges: data for {toward}.  Glow: its trail.  Purple: link load.  Dots: ants, slowed."
        )
        fig.text(0.5, 0.012, key, ha="center", size=9, color=INK)
        canvas.draw()
        empty = canvas.copy_from_bbox(fig.bbox)
        for frame in range(min(first, last - 1), last):
            canvas.restore_region(empty)
            for view in maps:
                view.draw_frame(frame)
            still = canvas.copy_from_bbox(fig.bbox)
            for position in frame + np.arange(1, STEPS + 1) / STEPS:
                canvas.restore_region(still)
                for view in maps:
                    view.draw_ants(position, frame)
                cursor.set_xdata([position * times[1]] * 2)
                fig.draw_artist(cursor)
                yield pixels(canvas)


class _Map:
    """One protocol's half, drawn as the page's replay draws it."""

    def __init__(self, axes: Axes, network: Network, points: np.ndarray) -> None:
        self.axes, self.network, self.points = axes, network, points
        self.size = min(max(math.sqrt(90 / network.arcs), 0.3), 1)
        self.span = points[network.target] - points[network.source]
        length = np.linalg.norm(self.span, axis=1, keepdims=True)
        self.right = self.span[:, ::-1] * (1, -1) / np.maximum(length, 1e-9) * self.size / 400
        self.start = points[network.source] + 12 * lanes(network)[:, None] * self.right
        reach = np.abs(points).max(axis=0) + 0.055
        axes.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]), aspect=1)
        axes.set_axis_off()

    def follow(self, run: Run, row: int, colour: str) -> None:
        axes, size, points = self.axes, self.size, self.points
        self.trace, self.row = run.trace, row
        self.journeys = replay.journeys(run.trace.ant_hops, run.trace.frame_time[1])
        self.series = series(run.trace, run.trace.frame_time)
        self.target = int(run.trace.watched[row])
        self.strength = replay.strengths(run.trace, np.array([row]), self.network)
        self.glow = LineCollection([], color=0.72 + 0.28 * to_rgba_array(colour), capstyle="round")
        self.links = LineCollection([], capstyle="butt")
        self.dead = LineCollection([], color=INK, linewidth=0.9, linestyle=":")
        self.wedges = PolyCollection([], facecolor=colour, edgecolor="white", linewidth=0.4 * size)
        (self.crosses,) = axes.plot([], [], "X", ms=12, color=FAILED, mec="white")
        (self.ants,) = axes.plot([], [], "o", ms=5, color="black", mec="white", mew=0.8)
        left, _, width, _ = axes.get_position(original=True).bounds
        axes.figure.text(
            left + 0.03, 0.945, short(run.protocol, 16), size=14, color=colour, weight=700
        )
        self.readout = axes.figure.text(left + width - 0.03, 0.945, "", ha="right", size=10)
        named = range(len(points)) if len(points) <= MOST_NAMED else [self.target]
        halo = [withStroke(linewidth=2, foreground="white")]
        self.layers: list[Artist] = [
            *map(axes.add_collection, (self.glow, self.links, self.dead, self.wedges)),
            self.crosses,
            *axes.plot(*points.T, "o", ms=1 + 5 * size, color="white", mec=INK, mew=size),
            *axes.plot(*points[self.target], "o", ms=12, color=colour, mec="white", mew=1.5),
            self.readout,
        ]
        for router in named:
            (x, y), name = points[router], short(self.network.names[router], 12)
            self.layers.append(
                axes.text(x, y + 0.022, name, ha="center", size=7, path_effects=halo)
            )
        for artist in (*self.layers, self.ants):
            artist.set_animated(True)

    def draw_frame(self, frame: int) -> None:
        trace, middle = self.trace, self.start + self.span / 2
        working, halves = trace.frame_working[frame], np.stack([self.start, middle], axis=1)
        load = np.rint(LOAD_LEVELS * trace.frame_utilisation[frame, working].astype(float))
        load /= LOAD_LEVELS
        widths = 0.7 * self.size * (3 + 9 * load)
        self.links.set(segments=halves[working], color=LOAD_COLOURS(load), linewidth=widths)
        self.dead.set(segments=halves[~working])
        self.crosses.set_data(*middle[~working].T)
        if self.strength is not None:
            glow = 2.5 * self.size * np.rint(6 * self.strength[frame, 0])
            self.glow.set(segments=np.stack([self.start, middle + self.span / 2], 1), lw=glow)
        share = np.rint(replay.data_shares(trace)[frame, self.row] / 255 * 12) / 12
        half = (0.3 + 3.2 * share[:, None]) * self.right
        corners = np.stack([self.start - half, self.start + half, self.start + 0.95 * self.span], 1)
        self.wedges.set(verts=corners[(share > 0) & (self.network.source != self.target)])
        delay, loss = self.series.delay[frame], self.series.loss[frame]
        self.readout.set_text(f"delay {written(delay, 's')}   loss {written(loss, '%')}")
        for artist in self.layers:
            self.axes.draw_artist(artist)

    def draw_ants(self, position: float, frame: int) -> None:
        spots = []
        for start, arcs in self.journeys:
            hop, along = divmod((position - start) / replay.HOP_FRAMES, 1)
            if 0 <= hop < len(arcs) and self.trace.frame_working[frame, arc := arcs[int(hop)]]:
                spots.append(self.start[arc] + along * self.span[arc])
        self.ants.set_data(*np.reshape(spots, (-1, 2)).T)
        self.axes.draw_artist(self.ants)
