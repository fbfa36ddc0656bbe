"""The picture of a failure analysis: where failures hurt, and how much routing could help."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from antroute.drawing.geometry import places
from antroute.drawing.style import EVENT, INK, colours, figure, in_units, legend, short
from antroute.report.figures.maps import draw_network
from antroute.report.text.tables import BEST
from antroute.studies.failures.results import Case, FailureAnalysis

MOST_CASES = 20


def failure_map(result: FailureAnalysis) -> Figure:
    """A map of the harm that each link's failure does, beside the worst cases' peak loads."""
    with figure(10.5, 5.4) as picture:
        left, right = picture.subplots(1, 2, width_ratios=(3, 2))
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
        cutting[down] = case.disconnected_bps > result.intact.disconnected_bps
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
    cases = [result.intact, *result.cases[:MOST_CASES]]
    rows, entries = np.arange(len(cases)), {}
    offsets = (np.arange(len(result.protocols)) + 0.5) / len(result.protocols) / 2 - 0.25
    for (label, colour), offset in zip(colours(result.protocols).items(), offsets, strict=True):
        peaks = [case.outcomes[label].peak_utilisation for case in cases]
        (entries[label],) = axes.plot(peaks, rows + offset, "o", color=colour, markersize=5)
    if result.intact.optimal_peak_utilisation is not None:
        best = np.array([case.optimal_peak_utilisation for case in cases], float)
        (entries[BEST],) = axes.plot(best, rows, "D", color=INK, ms=5, mfc="none")
    names = [short(case.name, 36) for case in cases]
    axes.set_yticks(rows, names, size=8.5)
    axes.set_ylim(len(cases) - 0.5, -0.5)
    most = 1.08 * axes.dataLim.x1 or 1
    axes.axvspan(1, max(most, 1.05), color=EVENT, zorder=0)
    axes.set_xlim(0, max(most, 1.05) if most > 0.5 else most)
    axes.grid(axis="y")
    in_units(axes.xaxis, "%")
    axes.set_title("Peak load in the worst cases", pad=12)
    return entries
