"""Every figure of a network or its results, as a function that returns a Matplotlib figure."""

from antroute.drawing.style import at_width
from antroute.report.figures.completion import completion
from antroute.report.figures.curves import curves
from antroute.report.figures.delays import delays
from antroute.report.figures.failures import capacity_map, failure_map
from antroute.report.figures.heat_maps import heat_maps
from antroute.report.figures.loads import link_load
from antroute.report.figures.maps import network_map
from antroute.report.figures.timeline import over_time
from antroute.report.figures.trails import trails

__all__ = [
    "at_width",
    "capacity_map",
    "completion",
    "curves",
    "delays",
    "failure_map",
    "heat_maps",
    "link_load",
    "network_map",
    "over_time",
    "trails",
]
