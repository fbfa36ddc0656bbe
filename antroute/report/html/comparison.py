"""A comparison's page."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.delays import delays
from antroute.report.figures.loads import link_load
from antroute.report.figures.series import has_delays
from antroute.report.figures.timeline import over_time
from antroute.report.figures.trails import trails
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, gallery, section, table, tag
from antroute.report.html.replay import replay_html
from antroute.report.text import tables
from antroute.report.text.findings import comparison_finding, settings_text
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Comparison

MOST_EVENT_TABLES = 10
CAPTIONS = {
    "over-time": "Delay, throughput and loss through the run. Each line is the mean of the seeds, "
    "and its band their range. Only delivered packets have a delay, so read it beside loss.",
    "delays": "The delays of the packets delivered after the warm-up, all seeds together. "
    "The right-hand scale is logarithmic, to show the slowest few.",
    "link-load": "Each link’s load as a share of its capacity, averaged over the seeds. "
    "The half of a link nearer to a router shows the load that leaves it.",
    "trails": "How one router shares its trail toward one destination among its ports. "
    "For a protocol without trails, these are its routes.",
}


def figures(
    result: Comparison, router: str | None = None, destination: str | None = None
) -> dict[str, Figure]:
    return {
        "over-time": over_time(result),
        **({"delays": delays(result)} if has_delays(result) else {}),
        "link-load": link_load(result),
        "trails": trails(result, router, destination),
    }


def page(result: Comparison, pictures: Mapping[str, bytes]) -> Page:
    scenario, palette = result.scenario, colours(result.protocols)
    main, *further = _tables(result)
    covered = f"Measured from {scenario.warmup:,.10g} to {scenario.duration:,.10g} s."
    events = len(result.episodes)
    parts = [
        table(replace(main, notes=[covered, *main.notes]), palette),
        section("Replay", replay_html(result)),
        *(section(content.title, table(content, palette)) for content in further),
        tag("p", f"All {events:,} events are in incidents.csv.") * (events > MOST_EVENT_TABLES),
        section("Loss by cause", table(tables.loss_table(result), palette)),
        section("Paths", table(tables.path_table(result), palette)),
        section("Figures", gallery(pictures, CAPTIONS)),
        basis(scenario, result.assumptions),
    ]
    subject = about(scenario, [result.network], settings_text(result.settings))
    finding = comparison_finding(result)
    return markup.document("comparison", scenario.name, subject, finding, parts, unfinished(result))


def brief(result: Comparison) -> str:
    return markup.brief(comparison_finding(result), _tables(result), unfinished(result))


def _tables(result: Comparison) -> list[tables.TextTable]:
    incidents = tables.incident_tables(result)[:MOST_EVENT_TABLES]
    return [tables.comparison_table(result), tables.difference_table(result), *incidents]
