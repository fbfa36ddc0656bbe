"""Every figure of a comparison or a sweep, as a function that returns a Matplotlib figure."""

from antroute.report.loads import link_load
from antroute.report.sweeps import curves, heat_maps
from antroute.report.timeline import delays, over_time
from antroute.report.trails import trails

__all__ = ["curves", "delays", "heat_maps", "link_load", "over_time", "trails"]
