"""An evaporation study's page."""

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from antroute.report.figures.curves import curves
from antroute.report.figures.heat_maps import heat_maps
from antroute.report.figures.trails import trails
from antroute.report.html import markup, sweep
from antroute.report.html.basis import about, basis
from antroute.report.html.markup import Page, gallery, sheet
from antroute.report.text import evaporation as text
from antroute.report.text.measures import LOSS
from antroute.report.text.numbers import counted
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Bounds, Comparison, EvaporationStudy, Sweep

RATE, PACE, ROW = "evaporation, per second", "period of the change", "evaporation, or rival"
CAPTIONS = {
    "periods": "Darker is worse. A solid outline marks the best rate, by loss and then delay, and "
    "a dotted one any that is not clearly behind it.",
    "costs": "Held still, only noise and the protocol’s own bias remain. The gap from that line to "
    "another is what the change costs at that period: above all, stale trails.",
    "rates": f"The scenario as it is written. {sweep.CAPTIONS['curves']}",
    "trails": "One router’s trails at each rate, in the scenario as it is written.",
}


def figures(result: EvaporationStudy) -> dict[str, Figure]:
    found, first, labels = text.PaceMap(result), result.by_rate[0], result.by_rate.protocols

    def point(runs: text.Rates, settings: dict[str, str]) -> Comparison:
        """With each key of `runs` as if it were a protocol."""
        named = tuple(replace(run, protocol=name) for name in runs for run in runs[name])
        return replace(first, runs=named, settings=settings, bounds=Bounds())

    def outline(pace: str, label: str, rate: str) -> str | None:
        return {text.LEADS: "-", text.TIES: ":"}.get(found.best(pace, label).get(rate, ""))

    cells, metrics = [], [LOSS, found.delay]
    for pace in found.cells:
        rows = {p: found.rates(pace, p) | found.rates(pace, text.RIVALS) for p in labels}
        for row in rows[labels[0]]:
            cells.append(point({p: rows[p].get(row, []) for p in rows}, {PACE: pace, ROW: row}))
    drawn = {"periods": heat_maps(Sweep(tuple(cells)), PACE, metrics, outline)}
    for number, label in enumerate(result.still.protocols, 1):
        paces = {pace: found.rates(pace, label) for pace in found.cells if pace != result.WRITTEN}
        points = (
            point({pace: paces[pace].get(rate, []) for pace in paces}, {f"{label}’s {RATE}": rate})
            for rate in paces[result.STILL]
        )
        drawn[f"costs-{number}"] = curves(Sweep(tuple(points)), metrics=metrics)
    runs = {f"{p} at {r}": own for p in labels for r, own in found.rates(result.WRITTEN, p).items()}
    return drawn | {"rates": curves(result.by_rate), "trails": trails(point(runs, {}))}


def page(result: EvaporationStudy, pictures: Mapping[str, bytes]) -> Page:
    first = result.by_rate[0]
    parts = [
        gallery(pictures, {name: CAPTIONS.get(name.split("-")[0], "") for name in pictures}),
        *map(sheet, text.tables(result).values()),
        basis(first.scenario, result.assumptions, "The scenario at the first rate"),
    ]
    subject = about(first.scenario, [first.network], counted(len(result.by_rate), "rate"))
    finding, notice = text.evaporation_finding(result), unfinished(*vars(result).values())
    return markup.document("evaporation", first.scenario.name, subject, finding, parts, notice)
