"""The page of the 1998 AntNet paper's experiments, rerun."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.paper import beside_the_paper
from antroute.report.html import markup
from antroute.report.html.markup import Page, gallery, sheet
from antroute.report.text.paper import finding, tables
from antroute.studies.paper import Reproduction

SOURCE = "Di Caro and Dorigo, JAIR 9 (1998), 317–365"
CAPTIONS = {"paper": "Each figure at its heaviest load, by the measure that ranks its protocols."}


def figures(result: Reproduction) -> dict[str, Figure]:
    return {"paper": beside_the_paper(result)}


def page(result: Reproduction, pictures: Mapping[str, bytes]) -> Page:
    palette = colours(reading.protocol for reading in result.readings)
    parts = [gallery(pictures, CAPTIONS), *(sheet(own, palette) for own in tables(result).values())]
    return markup.document("paper", "The AntNet paper, rerun", SOURCE, finding(result), parts)
