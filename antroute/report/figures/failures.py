"""Pictures of a failure analysis: which links fill, and which failures hurt."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from antroute.drawing.geometry import places
from antroute.drawing.style import (
    EVENT,
    FAILED,
    INK,
    colours,
    figure,
    in_units,
    legend,
    narrow,
    short,
    side_by_side,
)
from antroute.report.figures.maps import draw_network, middles
from antroute.report.text.tables import BEST
from antroute.studies.failures.ranking import Case
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.upgrades import plan_upgrades
from antroute.units import written

MOST_CASES = 20
MOST_NUMBERS = 20
# From no load to half as much again as the target, at which blue gives way to red.
_LOADS = LinearSegmentedColormap.from_list(
    "loads", [(0, "#d5dde5"), (2 / 3, "#5b8db8"), (2 / 3, "#f0861f"), (1, "#a50f15")]
)


def capacity_map(result: FailureAnalysis, protocol: str | None = None) -> Figure:
    """Links as wide as their capacity and coloured by their worst load, with upgrades numbered.

    `protocol` is one of the `result`'s, by default the first.
    """
    network, label = result.network, protocol or result.protocols[0]
    worst, where = result.exposures[label].worst_utilisation, places(network)
    rates = np.unique(network.capacity)
    scale = np.clip(9 / np.sqrt(network.size), 0.3, 1) * (0.7 if narrow() else 1)

    def width(rate: np.ndarray) -> np.ndarray:
        return scale * (1.3 + 4.2 * np.log(rate / rates[0]) / (np.log(rates[-1] / rates[0]) or 1))

    upgrades = plan_upgrades(result, label)[:MOST_NUMBERS]
    arcs = [upgrade.arc for upgrade in upgrades]
    with figure(9, 7.2) as picture:
        axes = picture.add_subplot()
        lines = draw_network(
            axes,
            network,
            worst,
            limits=(0, 1.5 * result.target),
            named=np.column_stack([network.source[arcs], network.target[arcs]]).ravel(),
            places=where,
            widths=width(network.capacity),
        )
        lines.set_cmap(_LOADS)
        badge = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": FAILED}
        for number, (x, y) in enumerate(middles(network, where)[arcs], 1):
            axes.text(x, y, str(number), size=7, ha="center", va="center", bbox=badge, zorder=4)
        bar = picture.colorbar(lines, location="bottom", shrink=0.6, aspect=35, extend="max")
        bar.set_ticks([0, result.target / 2, result.target, 1.5 * result.target])
        in_units(bar.ax.xaxis, "%")
        bar.set_label(f"Worst load; the target is {written(result.target, '%')}")
        axes.set_title(f"Capacities and worst loads under {short(label)}")
        shown = rates[np.unique(np.linspace(0, len(rates) - 1, 5).round().astype(int))]
        legend(picture, {written(r, "bit/s"): Line2D([], [], c=INK, lw=width(r)) for r in shown})
    return picture


def failure_map(result: FailureAnalysis) -> Figure:
    """The harm of each link's failure in `result`, as a map, beside the worst peak loads."""
    with figure(10.5, 5.4, across=2) as picture:
        left, right = side_by_side(picture, 2, width_ratios=(3, 2))
        _map(left, result)
        legend(picture, _peaks(right, result))
    return picture


def _map(axes: Axes, result: FailureAnalysis) -> None:
    """Each link shows the simplest case that fails it, and the worst among equals."""
    network, harmful = result.network, result.cases[0].harm_bps > result.intact.harm_bps
    values, cutting = np.full(network.arcs, np.nan), np.zeros(network.arcs, bool)
    alone = np.zeros(network.arcs, bool)
    for case in sorted(result.cases, key=_complexity)[::-1]:
        down = ~case.failure.working(network)
        alone[down] = len(case.failure.links) == 1
        values[down] = case.harm_bps / result.demand_bps if harmful else case.worst_peak_utilisation
        cutting[down] = case.stranded_bps > result.intact.stranded_bps
    limits = np.nanmin(values), np.nanmax(values)
    lines = draw_network(
        axes,
        network,
        values,
        limits=limits if limits[1] > limits[0] else None,
        marked=np.flatnonzero(cutting),
        dots="white",
        places=places(network),
    )
    bar = axes.figure.colorbar(lines, ax=axes, location="bottom", shrink=0.6, aspect=35, pad=0.01)
    in_units(bar.ax.xaxis, "%")
    what = "Traffic cut off or lost" if harmful else "Peak load"
    under = result.protocols[0] if len(result.protocols) == 1 else "the worst protocol"
    single = alone[~np.isnan(values)].all()
    when = "when each link fails" if single else "in the simplest case that fails each link"
    axes.set_title(f"{what} {when}", pad=12)
    bar.set_label(f"Under {short(under)}" + ". Dotted: traffic is cut off" * bool(cutting.any()))


def _complexity(case: Case) -> tuple[int, int]:
    return len(case.failure.names), len(case.failure.links)


def _peaks(axes: Axes, result: FailureAnalysis) -> dict[str, Line2D]:
    cases = [result.intact, *result.cases[: MOST_CASES // (1 + narrow())]]
    rows, entries = np.arange(len(cases)), {}
    offsets = (np.arange(len(result.protocols)) + 0.5) / len(result.protocols) / 2 - 0.25
    for (label, colour), offset in zip(colours(result.protocols).items(), offsets, strict=True):
        peaks = [case.outcomes[label].peak_utilisation for case in cases]
        (entries[label],) = axes.plot(peaks, rows + offset, "o", color=colour, markersize=5)
    if result.intact.optimal_peak_utilisation is not None:
        best = np.array([case.optimal_peak_utilisation for case in cases], float)
        (entries[BEST],) = axes.plot(best, rows, "D", color=INK, ms=5, mfc="none")
    names = [short(case.name, 20 if narrow() else 36) for case in cases]
    axes.set_yticks(rows, names, size=8.5)
    axes.set_ylim(len(cases) - 0.5, -0.5)
    most = 1.08 * axes.dataLim.x1 or 1
    edge = max(most, 1.05 * result.target)
    axes.axvspan(result.target, edge, color=EVENT, zorder=0)
    axes.set_xlim(0, edge if most > result.target / 2 else most)
    axes.grid(axis="y")
    in_units(axes.xaxis, "%")
    axes.set_title("Peak load in the worst cases", pad=12)
    return entries
