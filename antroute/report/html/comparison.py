"""A comparison's page."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.completion import completion
from antroute.report.figures.delays import delays
from antroute.report.figures.loads import link_load
from antroute.report.figures.series import has_delays
from antroute.report.figures.timeline import over_time
from antroute.report.figures.trails import trails
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.grid import table
from antroute.report.html.markup import Page, gallery, section, sheet
from antroute.report.html.replay import replay_html
from antroute.report.text.comparison import tables
from antroute.report.text.findings import comparison_finding
from antroute.report.text.numbers import settings_text, span
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Comparison

CAPTIONS = {
    "completion": "How long TCP flows took, in classes of size. A dot is the mean of the seeds, "
    "and its bar their range. Slowdown is the time over what it would be on the empty network.",
    "over-time": "The run through time. Each line is the mean of the seeds, and its band their "
    "range. Only delivered packets have a delay, so read it beside loss.",
    "delays": "The delays of the packets delivered after the warm-up, all seeds together. "
    "The second panel’s scale is logarithmic, to show the slowest few.",
    "link-load": "Each link’s load as a share of its capacity, averaged over the seeds. The half "
    "of a link nearer to a router shows the load that leaves it. A red cross marks a failed link.",
    "trails": "How one router shares its trail toward one destination among its ports. "
    "For a protocol without trails, these are its routes.",
}


def figures(
    result: Comparison, router: str | None = None, destination: str | None = None
) -> dict[str, Figure]:
    timed = any(run.completion_mean_s for run in result.runs)
    return {
        **({"completion": completion(result)} if timed else {}),
        "over-time": over_time(result),
        **({"delays": delays(result)} if has_delays(result) else {}),
        "link-load": link_load(result),
        "trails": trails(result, router, destination),
    }


def page(result: Comparison, pictures: Mapping[str, bytes]) -> Page:
    scenario, palette = result.scenario, colours(result.protocols)
    contents = tables(result)
    main = contents.pop("summary")
    covered = f"Measured from {span(scenario.warmup, scenario.duration)}."
    sections = {name: sheet(own, palette) for name, own in contents.items()}
    parts = [
        table(replace(main, notes=[covered, *main.notes]), palette),
        section("Replay", replay_html(result)),
        *(sections.pop(name) for name in contents if name.startswith("event")),
        section("Figures", gallery(pictures, CAPTIONS)),
        *sections.values(),
        basis(scenario, result.assumptions),
    ]
    subject = about(scenario, [result.network], settings_text(result.settings))
    finding = comparison_finding(result)
    return markup.document("comparison", scenario.name, subject, finding, parts, unfinished(result))
