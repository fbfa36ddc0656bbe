"""Our results beside those of the 1998 AntNet paper."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from antroute.drawing.style import colours, figure, in_units, legend, narrow
from antroute.studies.paper import FIGURES, Reading, Reproduction

_TITLES = {
    8: "SimpleNet, one stream",
    11: "NSFNET, hot spots",
    12: "NSFNET, brief hot spots",
    13: "NTTnet, fast sessions",
    15: "NTTnet, hot spots",
    16: "NTTnet, brief hot spots",
}
_AXES = {
    "throughput_bps": ("throughput", "bit/s"),
    "delay_p90_s": ("90th-percentile delay", "s"),
    "delay_during_s": ("mean delay while they last", "s"),
}


def beside_the_paper(result: Reproduction) -> Figure:
    """A panel for each figure at its heaviest load, showing what it ranks the protocols by."""
    heaviest = {number: readings for (number, _), readings in result.points().items()}
    columns = 1 if narrow() else min(len(heaviest), 3)
    rows = math.ceil(len(heaviest) / columns)
    with figure(1.4 + 3 * columns, 0.4 + 2.5 * rows) as picture:
        for place, (number, readings) in enumerate(heaviest.items()):
            axes = picture.add_subplot(rows, columns, place + 1)
            _panel(axes, [own for own in readings if own.metric == FIGURES[number][0]])
            axes.set_title(f"Figure {number}: {_TITLES[number]}", fontsize="medium")
            axes.tick_params(labelleft=place % columns == 0)
        marks = {"antroute": ("o", "k"), "paper": ("D", "w"), "paper: off its chart": (">", "w")}
        legend(
            picture,
            {
                label: Line2D([], [], ls="", marker=marker, mfc=face, mec="k")
                for label, (marker, face) in marks.items()
            },
        )
    return picture


def _panel(axes: Axes, readings: list[Reading]) -> None:
    label, unit = _AXES[readings[0].metric]
    colour = colours(reading.protocol for reading in readings)
    for row, reading in enumerate(readings):
        ours, theirs = reading.ours.mean or math.nan, reading.published
        if theirs < math.inf:
            axes.plot([ours, theirs], [row, row], color="#bbbbbb", lw=1)
            axes.plot(theirs, row, "D", ms=8, mfc="w", mec="k")
        else:
            edge = axes.get_yaxis_transform()
            axes.plot(1, row, ">", mfc="w", mec="k", transform=edge, clip_on=False)
        axes.plot(ours, row, "o", color=colour[reading.protocol])
    axes.set_yticks(range(len(readings)), [reading.protocol for reading in readings])
    axes.set(xlabel=label, ylim=(len(readings) - 0.5, -0.5), xmargin=0.12)
    if unit == "s" and axes.dataLim.x1 > 6 * axes.dataLim.x0:
        axes.set_xscale("log")
    else:
        axes.locator_params(axis="x", nbins=3)
    in_units(axes.xaxis, unit)
    axes.tick_params(axis="x", labelsize=8)
    axes.grid(axis="x")
