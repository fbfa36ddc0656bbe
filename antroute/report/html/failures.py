"""A failure analysis's page: the verdict and the upgrades, then the map, then the detail."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.failures import capacity_map, failure_map
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, bullets, gallery, section, table
from antroute.report.text import failures_tables as text
from antroute.report.text.failures import availability_finding, failure_finding
from antroute.report.text.tables import TextTable
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.tables import crossing_rows
from antroute.units import written

ROWS_ON_PAGE, ROWS_IN_BRIEF = 1000, 10
LINKS_EXPLAINED, DEMANDS_EACH = 20, 5
CAPTIONS = {
    "capacity": "The highest load that any case offers each link. Each half of a line is the "
    "direction that leaves its router. The numbers are those of the upgrades.",
    "failures": "What each link’s failure does, and the load offered to the busiest link in the "
    "worst cases, which past the target is shaded.",
}


def figures(result: FailureAnalysis) -> dict[str, Figure]:
    capacity = {"capacity": capacity_map(result)} if result.exposures else {}
    return capacity | {"failures": failure_map(result)}


def tables(result: FailureAnalysis) -> dict[str, TextTable]:
    """Double failures have their own table, so that no single one is crowded out."""
    doubles = [len(case.failure.names) > 1 for case in result.ranked]
    singles, pairs = ([n for n, own in enumerate(doubles) if own == kind] for kind in (False, True))
    worst = f"The worst {ROWS_ON_PAGE:,} double" if len(pairs) > ROWS_ON_PAGE else "Double"
    ranking = {
        "failures": text.ranking_table(result, singles),
        "double-failures": text.ranking_table(result, pairs[:ROWS_ON_PAGE], f"{worst} failures"),
    }
    if not result.exposures:
        return ranking
    return {
        "upgrades": text.upgrade_table(result),
        "crossing": _crossing(result),
        "links": text.link_table(result),
        "pairs": text.pair_table(result, ROWS_ON_PAGE),
        **ranking,
    }


def page(result: FailureAnalysis, pictures: Mapping[str, bytes]) -> Page:
    def picture(name: str) -> str:
        return gallery({k: v for k, v in pictures.items() if k.endswith(name)}, CAPTIONS)

    scenario, dots = result.scenario, colours(result.protocols)
    sheets = {name: section(own.title, table(own, dots)) for name, own in tables(result).items()}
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


def brief(result: FailureAnalysis) -> str:
    ranks = range(len(result.ranked))[: ROWS_IN_BRIEF + 1]
    shown = text.upgrade_table(result, ROWS_IN_BRIEF), text.ranking_table(result, ranks, full=False)
    return markup.brief(" ".join([failure_finding(result), *availability_finding(result)]), shown)


def _crossing(result: FailureAnalysis) -> TextTable:
    """For the first protocol, if its routes are kept."""
    label = result.protocols[0]
    kept = result.exposures[label].costs is not None
    upgrades = [row for row in result.rows("upgrades") if row["protocol"] == label and kept]
    rows = [
        {"link": f"{link['source']} → {link['target']}"} | row
        for link in upgrades[:LINKS_EXPLAINED]
        for row in crossing_rows(result, label, link["source"], link["target"], None)[:DEMANDS_EACH]
    ]
    title = "The largest demands on the links to upgrade"
    return text.demand_table(result, title, rows, "link pair")
