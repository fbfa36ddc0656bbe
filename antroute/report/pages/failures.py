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
    worst = result.cases[0]
    opening = f"Of {len(result.cases):,} failures, the worst is {worst.name}"
    if worst.harm_bps:
        losses = (f"{show(own.loss, '%')} under {label}" for label, own in worst.outcomes.items())
        cut = show(worst.disconnected_bps / result.demand_bps, "%")
        pathless = f"; {cut} has no path left" * bool(worst.disconnected_bps)
        return f"{opening}: the share of demand lost is {', '.join(losses)}{pathless}."
    peaks = (f"{show(own.peak_utilisation, '%')} under {k}" for k, own in worst.outcomes.items())
    best = worst.optimal_peak_utilisation
    bound = "" if best is None else f", against {show(best, '%')} at best"
    return f"{opening}: it loses nothing, and the peak load is {', '.join(peaks)}{bound}."
