"""What the terminal shows of a result: its finding, and tables that fit one screen."""

from dataclasses import replace

from antroute.report.text.comparison import comparison_table
from antroute.report.text.evaporation import pace_tables
from antroute.report.text.events import costliest, event_table
from antroute.report.text.sweep import sweep_table
from antroute.report.text.tables import TextTable
from antroute.results.comparison import Comparison, EvaporationStudy, Sweep

EVENT_ROWS = 6


def main_tables(result: object) -> list[TextTable]:
    """What printing a comparison, a sweep or an evaporation study shows."""
    if isinstance(result, Sweep):
        return [sweep_table(result)]
    if isinstance(result, EvaporationStudy):
        return list(pace_tables(result).values())
    assert isinstance(result, Comparison)
    shown = sorted(costliest(result)[: max(1, EVENT_ROWS // len(result.protocols))])
    events = event_table(result, shown, brief=True)
    if len(shown) < len(result.episodes):
        which = f"the {len(shown)} costliest" if len(shown) > 1 else "the costliest"
        events = replace(events, title=f"{events.title} ({which} of {len(result.episodes):,})")
    return [comparison_table(result), *[events] * bool(shown)]
