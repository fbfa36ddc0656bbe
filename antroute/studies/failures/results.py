"""What `failures` returns."""

from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from antroute.errors import InputError, suggest
from antroute.results.comparison import data_frame
from antroute.shown import Shown
from antroute.studies.failures import tables, upgrades
from antroute.studies.failures.ranking import Case, Outcome, RankedCases

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("upgrades", "links", "pairs", "failures")
MOST_PAIRS_SAVED = 100_000


class FailureAnalysis(RankedCases, Shown):
    """The ranked cases, and the tables that answer a planner's questions."""

    def __repr__(self) -> str:
        protocols = ", ".join(self.protocols)
        return f"<{len(self.cases):,} failures of {self.network.name} under {protocols}>"

    def rows(self, kind: str = "failures", most: int | None = None) -> list[dict[str, Any]]:
        """The rows of a `table`. Of the pairs, `most` keeps only so many of the largest."""
        if kind not in TABLES:
            raise InputError(f"there is no table {kind!r}; {suggest(kind, TABLES)}")
        if kind == "failures":
            return [
                {"rank": rank, "failed": case.name, "protocol": label, **_common(case), **vars(own)}
                for rank, case in enumerate(self.ranked)
                for label, own in case.outcomes.items()
            ]
        make: Any = {
            "links": tables.link_rows,
            "pairs": partial(tables.pair_rows, pairs=slice(most)),
            "upgrades": upgrades.upgrade_rows,
        }[kind]
        return [{"protocol": label} | row for label in self.exposures for row in make(self, label)]

    def table(self, kind: str = "failures") -> "pd.DataFrame":
        """A tidy table of the "failures", "links", "pairs" or "upgrades", as `kind` says."""
        return data_frame(self.rows(kind))

    def crossing(
        self, source: str, target: str, case: int | str | None = None, protocol: str | None = None
    ) -> "pd.DataFrame":
        """The demands that cross the link from `source` to `target`, at its worst hour.

        `case` is a rank or a name, by default the link's worst. `protocol` is by default the first
        whose routes are computed.
        """
        return data_frame(tables.crossing_rows(self, protocol, source, target, case))

    def hurt_by(self, case: int | str, protocol: str | None = None) -> "pd.DataFrame":
        """The demands that `case`, a rank or a name, hurts under `protocol`."""
        return data_frame(tables.harm_rows(self, protocol, case=case))

    def hurting(self, source: str, target: str, protocol: str | None = None) -> "pd.DataFrame":
        """The cases that hurt the traffic from `source` to `target` under `protocol`."""
        return data_frame(tables.harm_rows(self, protocol, pair=(source, target)))

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "scenario": self.scenario.name,
            "demand_bps": self.demand_bps,
            "target": self.target,
            "passes": self.passes,
            "availability": self.availability,
            "probability_left_out": self.probability_left_out,
            **{kind: self.rows(kind, MOST_PAIRS_SAVED) for kind in TABLES[:3]},
            "intact": self._plain(self.intact),
            "cases": [self._plain(case) for case in self.cases],
            "assumptions": list(self.assumptions),
            "folder": self.folder and str(self.folder),
        }

    def _plain(self, case: Case) -> dict[str, Any]:
        network, failure = self.network, case.failure
        ends = ((network.source[arc], network.target[arc]) for arc in failure.links)
        by_protocol = {
            key.name: {label: getattr(own, key.name) for label, own in case.outcomes.items()}
            for key in fields(Outcome)
        }
        return {
            "failed": list(failure.names),
            "kinds": list(failure.kinds),
            "links": [[network.names[one], network.names[other]] for one, other in ends],
            **_common(case),
            **by_protocol,
        }


def _common(case: Case) -> dict[str, Any]:
    keys = "disconnected_bps", "dead_router_bps", "optimal_peak_utilisation"
    return {key: getattr(case, key) for key in keys}
