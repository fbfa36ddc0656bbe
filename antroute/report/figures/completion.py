"""How long a comparison's TCP flows took, by their size."""

from matplotlib.figure import Figure

from antroute.drawing.style import figure, in_units, legend, looks, side_by_side
from antroute.errors import InputError
from antroute.results.comparison import Comparison

PANELS = {
    "completion_mean_s": ("Mean completion time", "s"),
    "slowdown_mean": ("Mean slowdown", ""),
    "slowdown_p99": ("99% slowdown", ""),
}


def completion(result: Comparison) -> Figure:
    """The completion time and slowdown of a `result`'s TCP flows, by class of size."""
    if not any(run.completion_mean_s for run in result.runs):
        raise InputError('no flow was timed; that needs arrivals = "tcp", and flows with a size')
    flows, entries = result.table("flows"), {}
    with figure(9, 3.6, across=len(PANELS)) as fig:
        scales = {"xscale": "log", "yscale": "log", "xlabel": "flow size"}
        panels = side_by_side(fig, len(PANELS), subplot_kw=scales)
        for axes, (name, (title, unit)) in zip(panels, PANELS.items(), strict=True):
            for label, look in looks(result.protocols).items():
                classes = flows[flows["protocol"] == label].groupby("up_to_bytes")
                sizes, seeds = classes["mean_bytes"].mean(), classes[name]
                (entries[label],) = axes.plot(sizes, seeds.mean(), marker="o", **look)
                axes.vlines(sizes, seeds.min(), seeds.max(), alpha=0.4, **look)
            axes.set_title(title)
            axes.grid()
            in_units(axes.xaxis, "B")
            in_units(axes.yaxis, unit)
        legend(fig, entries)
    return fig
