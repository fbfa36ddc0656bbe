"""A sweep's page."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.curves import curves
from antroute.report.figures.heat_maps import heat_maps
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.grid import table
from antroute.report.html.markup import Page, gallery, section, sheet
from antroute.report.text.numbers import counted
from antroute.report.text.sweep import sweep_finding, tables
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Sweep

_NEVER = "A time to settle is the longest of any event, and “never” if any seed did not settle."
CAPTIONS = {
    "heat-maps": "Means over the seeds. The protocols share a scale, on which darker is worse, "
    f"and each map’s best cells are outlined. {_NEVER} A grey cell has no value: adaptation needs "
    "a best possible delay, which an overloaded network lacks.",
    "curves": f"Means over the seeds, with 95% intervals. {_NEVER}",
}


def figures(result: Sweep) -> dict[str, Figure]:
    several = sum(len(values) > 1 for values in result.vary.values()) > 1
    return ({"heat-maps": heat_maps(result)} if several else {}) | {"curves": curves(result)}


def page(result: Sweep, pictures: Mapping[str, bytes]) -> Page:
    scenario, palette = result[0].scenario, colours(result.protocols)
    summary, event = tables(result).values()
    parts = [
        gallery(pictures, CAPTIONS),
        section("Every point", table(summary, palette)),
        sheet(event, palette),
        basis(scenario, result.assumptions, "The scenario at the first point"),
    ]
    grid = f"{counted(len(result), 'point')} of {' and '.join(result.vary)}"
    subject = about(scenario, [point.network for point in result], grid)
    finding = sweep_finding(result)
    return markup.document("sweep", scenario.name, subject, finding, parts, unfinished(result))
