"""A failure analysis's page: the verdict and the upgrades, then the map, then the detail."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.failures import capacity_map, failure_map
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, bullets, gallery, section, sheet
from antroute.report.text.failures import availability_finding, failure_finding, tables
from antroute.studies.failures.results import FailureAnalysis
from antroute.units import written

CAPTIONS = {
    "capacity": "The highest load that any case offers each link. Each half of a line is the "
    "direction that leaves its router. The numbers are those of the upgrades.",
    "failures": "What each link’s failure does, and the load offered to the busiest link in the "
    "worst cases, which past the target is shaded.",
}


def figures(result: FailureAnalysis) -> dict[str, Figure]:
    capacity = {"capacity": capacity_map(result)} if result.exposures else {}
    return capacity | {"failures": failure_map(result)}


def page(result: FailureAnalysis, pictures: Mapping[str, bytes]) -> Page:
    def picture(name: str) -> str:
        return gallery({k: v for k, v in pictures.items() if k.endswith(name)}, CAPTIONS)

    scenario, dots = result.scenario, colours(result.protocols)
    sheets = {name: sheet(own, dots) for name, own in tables(result).items()}
    parts = [
        sheets.pop("upgrades", ""),
        section("Map", picture("capacity")),
        section("Availability", bullets(availability_finding(result))),
        *(sheets.pop(name, "") for name in ("crossing", "links", "pairs")),
        section("Where failures hurt", picture("failures")),
        *sheets.values(),
        basis(scenario, result.assumptions),
    ]
    subject = about(scenario, [result.network], f"{written(result.demand_bps, 'bit/s')} of demand")
    return markup.document("failures", scenario.name, subject, failure_finding(result), parts)
