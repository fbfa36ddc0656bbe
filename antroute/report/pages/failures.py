"""A failure ranking's page."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.report import markup
from antroute.report.failures import failure_figure
from antroute.report.markup import Page, gallery, section, table
from antroute.report.pages.basis import about, basis
from antroute.report.style import colours
from antroute.study.failures.ranking import ranking_table
from antroute.study.failures.results import FailureAnalysis
from antroute.units import show

CASES_ON_PAGE, CASES_IN_BRIEF = 200, 10
CAPTIONS = {
    "failures": "Left: what each link’s failure does. Right: the load offered to the busiest link "
    "in the worst cases, which past 100% cannot all be carried.",
}


def figures(result: FailureAnalysis) -> dict[str, Figure]:
    return {"failures": failure_figure(result)}


def page(result: FailureAnalysis, pictures: Mapping[str, bytes]) -> Page:
    scenario, ranking = result.scenario, ranking_table(result, CASES_ON_PAGE)
    parts = [
        gallery(pictures, CAPTIONS),
        section("Ranking", table(ranking, colours(result.protocols))),
        basis(scenario, result.assumptions),
    ]
    subject = about(scenario, result.network, f"{show(result.demand_bps, 'bit/s')} of demand")
    return markup.document("failures", scenario.name, subject, _finding(result), parts)


def brief(result: FailureAnalysis) -> str:
    return markup.brief(_finding(result), [ranking_table(result, CASES_IN_BRIEF)])


def _finding(result: FailureAnalysis) -> str:
    """Each protocol has a worst case of its own, which need not head the ranking."""
    worst = "; for ".join(_worst(result, label) for label in result.protocols)
    return f"Of {len(result.cases):,} failures, the worst for {worst}."


def _worst(result: FailureAnalysis, label: str) -> str:
    outcomes = ((case, case.outcomes[label]) for case in result.cases)
    case, own = max(outcomes, key=lambda pair: (round(pair[1].loss, 6), pair[1].peak_utilisation))
    if not round(own.loss, 6):
        harm = f"a peak load of {show(own.peak_utilisation, '%')} and no loss"
    else:
        cut = f" ({show(case.disconnected_bps / result.demand_bps, '%')} has no path left)"
        harm = f"{show(own.loss, '%')} of the demand lost{cut * bool(case.disconnected_bps)}"
    return f"{label} is {case.name}, with {harm}"
