"""An evaporation study's page."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from antroute.report import markup
from antroute.report.markup import Page, gallery, section, table
from antroute.report.pages.basis import about, basis
from antroute.report.style import colours
from antroute.report.sweeps import curves, heat_maps
from antroute.report.trails import trails
from antroute.study.comparison import Comparison, EvaporationStudy, Sweep
from antroute.study.tables import evaporation_table
from antroute.units import show

RATE, PERIOD = "evaporation, per second", "seconds between recurrences"
CAPTIONS = {
    "rates": "Means over the seeds, with 95% intervals, for the first event. "
    "“Never” means that at least one seed did not settle.",
    "periods": "The first event recurs, lasting half of each period. Darker is worse.",
    "trails": "One router’s trails with no evaporation, a middling rate and the highest.",
}


def figures(result: EvaporationStudy) -> dict[str, Figure]:
    known = result.by_rate[0].episodes[0].optimal_delay is not None
    metrics = ["recovery_s", *["adaptation_s"] * known, "lost", "delay_before_s"]
    return {
        "rates": curves(_worded(result.by_rate), RATE, metrics=metrics),
        "periods": heat_maps(_worded(result.by_period), RATE, ["delay_mean_s", "loss"]),
        "trails": trails(_side_by_side(result.by_rate)),
    }


def page(result: EvaporationStudy, pictures: Mapping[str, bytes]) -> Page:
    first = result.by_rate[0]
    parts = [
        gallery(pictures, CAPTIONS),
        section("Every rate", table(evaporation_table(result), colours(first.protocols))),
        basis(first.scenario, result.assumptions, "The scenario at the first rate"),
    ]
    subject = about(first.scenario, first.network, f"{len(result.by_rate)} rates")
    return markup.document("evaporation", first.scenario.name, subject, finding(result), parts)


def brief(result: EvaporationStudy) -> str:
    return markup.brief(finding(result), [evaporation_table(result)])


def finding(result: EvaporationStudy) -> str:
    """Each protocol's least mean delay after the first event, beside its control."""
    sentences = []
    for label in result.by_rate.protocols:
        after = {
            point.settings[result.RATE]: point.incident_summary()[0][label]
            for point in result.by_rate
            if label in point.protocols
        }
        delays = {rate: values["delay_mean_s"].mean for rate, values in after.items()}
        best = min(delays, key=lambda rate: delays[rate] or float("inf"))
        control, least = (
            f"{show(delays[rate], 's')}, {after[rate]['lost'].mean:,.0f} packets lost"
            for rate in (min(delays), best)
        )
        where = f"at {best:g} per second ({least}), against {control} with none"
        sentences.append(
            f"After the event, {label}’s mean delay was least "
            f"{where if best else f'with no evaporation ({least})'}."
        )
    return " ".join(sentences)


def _worded(result: Sweep) -> Sweep:
    words = {EvaporationStudy.RATE: RATE, EvaporationStudy.PERIOD: PERIOD}
    settings = ({words[key]: value for key, value in point.settings.items()} for point in result)
    return Sweep(tuple(replace(p, settings=own) for p, own in zip(result, settings, strict=True)))


def _side_by_side(result: Sweep) -> Comparison:
    """The lowest, middle and highest rates' runs, as if each rate were a protocol."""
    by_rate = {point.settings[EvaporationStudy.RATE]: point for point in result}
    rates = sorted(by_rate)
    runs = (
        replace(run, protocol=f"{label} at {rate:g}")
        for label in result.protocols
        for rate in dict.fromkeys([rates[0], rates[len(rates) // 2], rates[-1]])
        for run in by_rate[rate].runs
        if run.protocol == label
    )
    return replace(result[0], runs=tuple(runs))
