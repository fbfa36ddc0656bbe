"""What `failures` returns."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antroute.network.model import Network
from antroute.results.comparison import data_frame
from antroute.results.shown import Shown
from antroute.scenario.model import Scenario
from antroute.studies.failures.cases import Failure

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Outcome:
    """What one protocol makes of one failure, once it has settled."""

    peak_utilisation: float  # offered, so it can exceed 1
    bottleneck: str | None  # the link and direction that have it
    loss: float  # the share of all demand that does not arrive, cut off or not
    lost_bps: float  # of the demand that still has a path
    settled: bool
    simulated_s: float | None  # after the failure; None if it was computed


@dataclass(frozen=True)
class Case:
    failure: Failure
    disconnected_bps: float
    optimal_peak_utilisation: float | None
    outcomes: dict[str, Outcome]  # by protocol

    @property
    def name(self) -> str:
        parts = zip(self.failure.kinds, self.failure.names, strict=True)
        return " + ".join(n if kind == "link" else f"{kind} {n}" for kind, n in parts) or "intact"

    @property
    def harm_bps(self) -> float:
        """The traffic cut off, or lost by the protocol that loses most."""
        return self.disconnected_bps + max(own.lost_bps for own in self.outcomes.values())

    @property
    def worst_peak_utilisation(self) -> float:
        return max(own.peak_utilisation for own in self.outcomes.values())


@dataclass(frozen=True, eq=False, repr=False)
class FailureAnalysis(Shown):
    scenario: Scenario
    network: Network
    demand_bps: float
    intact: Case
    cases: tuple[Case, ...]  # the most harmful first
    assumptions: tuple[str, ...]
    folder: Path | None = None  # where it is stored

    def __repr__(self) -> str:
        protocols = ", ".join(self.protocols)
        return f"<{len(self.cases):,} failures of {self.network.name} under {protocols}>"

    @property
    def protocols(self) -> list[str]:
        return list(self.intact.outcomes)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each case and protocol. The intact network has rank 0."""
        return [
            {"rank": rank, "failed": case.name, "protocol": label, **_common(case), **asdict(own)}
            for rank, case in enumerate((self.intact, *self.cases))
            for label, own in case.outcomes.items()
        ]

    def table(self) -> "pd.DataFrame":
        """The `rows` as a tidy table."""
        return data_frame(self.rows())

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "scenario": self.scenario.name,
            "demand_bps": self.demand_bps,
            "intact": self._plain(self.intact),
            "cases": [self._plain(case) for case in self.cases],
            "assumptions": list(self.assumptions),
            "folder": self.folder and str(self.folder),
        }

    def _plain(self, case: Case) -> dict[str, Any]:
        network, failure = self.network, case.failure
        ends = ((network.source[arc], network.target[arc]) for arc in failure.links)
        by_protocol = {
            field.name: {label: getattr(own, field.name) for label, own in case.outcomes.items()}
            for field in fields(Outcome)
        }
        return {
            "failed": list(failure.names),
            "kinds": list(failure.kinds),
            "links": [[network.names[one], network.names[other]] for one, other in ends],
            **_common(case),
            **by_protocol,
        }


def _common(case: Case) -> dict[str, Any]:
    return {key: getattr(case, key) for key in ("disconnected_bps", "optimal_peak_utilisation")}
