"""An evaporation study's page."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from antroute.drawing.style import colours
from antroute.report.figures.curves import curves
from antroute.report.figures.heat_maps import heat_maps
from antroute.report.figures.trails import trails
from antroute.report.html import markup
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, gallery, section, table
from antroute.report.text.evaporation import (
    by_rate,
    evaporation_finding,
    evaporation_table,
    period_table,
)
from antroute.report.text.numbers import counted
from antroute.report.text.tables import TextTable
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import TABLES, Comparison, EvaporationStudy, Sweep
from antroute.results.details import DETAILS

CSV = (*TABLES, *DETAILS)
RATE, PERIOD = "evaporation, per second", "seconds between recurrences"
CAPTIONS = {
    "rates": "Means over the seeds, with 95% intervals. A time to settle is the longest of any "
    "event, and “never” if any seed did not settle.",
    "periods": "The first event recurs, lasting half of each period. Darker is worse.",
    "trails": "One router’s trails with no evaporation, a middling rate and the highest. "
    "A router with no trail may still forward data: trail then takes its cheapest port.",
}


def tables(result: EvaporationStudy) -> dict[str, TextTable]:
    return {"rates": evaporation_table(result), "periods": period_table(result)}


def figures(result: EvaporationStudy) -> dict[str, Figure]:
    known = result.by_rate[0].episodes[0].optimal_delay is not None
    metrics = ["recovery_s", *["adaptation_s"] * known, "lost", "delay_before_s"]
    return {
        "rates": curves(_worded(result.by_rate), RATE, metrics=metrics),
        "periods": heat_maps(_worded(result.by_period), RATE, ["delay_mean_s", "loss"]),
        "trails": trails(_side_by_side(result)),
    }


def page(result: EvaporationStudy, pictures: Mapping[str, bytes]) -> Page:
    first = result.by_rate[0]
    parts = [
        gallery(pictures, CAPTIONS),
        section("Every rate", table(evaporation_table(result), colours(first.protocols))),
        section("With the event recurring", table(period_table(result), colours(first.protocols))),
        basis(first.scenario, result.assumptions, "The scenario at the first rate"),
    ]
    subject = about(first.scenario, [first.network], counted(len(result.by_rate), "rate"))
    finding, notice = evaporation_finding(result), unfinished(result.by_rate, result.by_period)
    return markup.document("evaporation", first.scenario.name, subject, finding, parts, notice)


def brief(result: EvaporationStudy) -> str:
    notice = unfinished(result.by_rate, result.by_period)
    return markup.brief(evaporation_finding(result), [evaporation_table(result)], notice)


def _worded(result: Sweep) -> Sweep:
    words = {EvaporationStudy.RATE: RATE, EvaporationStudy.PERIOD: PERIOD}
    settings = ({words[key]: value for key, value in point.settings.items()} for point in result)
    return Sweep(tuple(replace(p, settings=own) for p, own in zip(result, settings, strict=True)))


def _side_by_side(result: EvaporationStudy) -> Comparison:
    """The lowest, middle and highest rates' runs, as if each rate were a protocol."""
    points = by_rate(result)
    rates = list(points)
    runs = (
        replace(run, protocol=f"{label} at {rate:g}")
        for label in result.by_rate.protocols
        for rate in dict.fromkeys([rates[0], rates[len(rates) // 2], rates[-1]])
        for run in points[rate].runs
        if run.protocol == label
    )
    return replace(result.by_rate[0], runs=tuple(runs))
