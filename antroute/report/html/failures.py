"""A failure ranking's page."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.failures import failure_map
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, gallery, section, table
from antroute.report.text.failures import failure_finding, ranking_table
from antroute.studies.failures.results import FailureAnalysis
from antroute.units import show

CASES_ON_PAGE, CASES_IN_BRIEF = 200, 10
CAPTIONS = {
    "failures": "Left: what each link’s failure does. Right: the load offered to the busiest link "
    "in the worst cases, which past 100% (shaded) cannot all be carried.",
}


def figures(result: FailureAnalysis) -> dict[str, Figure]:
    return {"failures": failure_map(result)}


def page(result: FailureAnalysis, pictures: Mapping[str, bytes]) -> Page:
    scenario, ranking = result.scenario, ranking_table(result, CASES_ON_PAGE)
    parts = [
        gallery(pictures, CAPTIONS),
        section("Ranking", table(ranking, colours(result.protocols))),
        basis(scenario, result.assumptions),
    ]
    subject = about(scenario, [result.network], f"{show(result.demand_bps, 'bit/s')} of demand")
    return markup.document("failures", scenario.name, subject, failure_finding(result), parts)


def brief(result: FailureAnalysis) -> str:
    return markup.brief(failure_finding(result), [ranking_table(result, CASES_IN_BRIEF)])
