"""Every figure of a network or its results, as a function that returns a Matplotlib figure."""

from antroute.report.curves import curves
from antroute.report.delays import delays
from antroute.report.failures import failure_map
from antroute.report.heat_maps import heat_maps
from antroute.report.loads import link_load
from antroute.report.maps import network_map
from antroute.report.timeline import over_time
from antroute.report.trails import trails

__all__ = [
    "curves",
    "delays",
    "failure_map",
    "heat_maps",
    "link_load",
    "network_map",
    "over_time",
    "trails",
]
