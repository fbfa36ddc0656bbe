"""The figures of a failure analysis: by case, and for each protocol by link and pair."""

from dataclasses import dataclass, field
from pathlib import Path

from antroute.network.model import Network
from antroute.scenario.model import Scenario
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.exposure import Exposure, is_over

NEGLIGIBLE_LOSS = 0.01  # of the demand; a queue loses a little even below its capacity


@dataclass(frozen=True)
class Outcome:
    """What one protocol makes of one failure, once it has settled."""

    peak_utilisation: float  # offered, so it can exceed 1
    bottleneck: str | None  # the link and direction that have it
    loss: float  # the share of all demand that does not arrive, cut off or not
    lost_bps: float  # of the demand that still has a path
    settled: bool
    simulated_s: float | None  # after the failure; None if it was computed
    peak_at_s: float | None = None  # when the matrix begins that has the peak
    pairs_hurt: int | None = None  # cut off or congested, those of dead routers aside
    largest_hurt: str | None = None  # the first three of them


@dataclass(frozen=True)
class Case:
    failure: Failure
    disconnected_bps: float
    optimal_peak_utilisation: float | None
    outcomes: dict[str, Outcome]  # by protocol
    dead_router_bps: float | None = None  # the part of `disconnected_bps` to or from dead routers

    @property
    def name(self) -> str:
        return self.failure.name

    @property
    def stranded_bps(self) -> float:
        """The traffic that is cut off although both its routers work."""
        stranded = self.disconnected_bps - (self.dead_router_bps or 0)
        return stranded if stranded > 1e-9 * self.disconnected_bps else 0.0

    @property
    def harm_bps(self) -> float:
        """The harm that could be avoided: traffic stranded, or lost by the worst protocol."""
        return self.stranded_bps + max(own.lost_bps for own in self.outcomes.values())

    @property
    def worst_peak_utilisation(self) -> float:
        return max(own.peak_utilisation for own in self.outcomes.values())


@dataclass(frozen=True, eq=False, repr=False)
class RankedCases:
    scenario: Scenario
    network: Network
    demand_bps: float
    intact: Case
    cases: tuple[Case, ...]  # the most harmful first
    assumptions: tuple[str, ...]
    folder: Path | None = None  # where it is stored
    target: float = 1.0  # the load that no link should pass
    day: Day | None = None  # results of format 1 have none of these three
    exposures: dict[str, Exposure] = field(default_factory=dict)  # by protocol
    probability_left_out: float | None = None  # of the states that availability does not cover

    @property
    def protocols(self) -> list[str]:
        return list(self.intact.outcomes)

    @property
    def ranked(self) -> tuple[Case, ...]:
        """The intact network, and then the cases."""
        return self.intact, *self.cases

    @property
    def passes(self) -> dict[str, bool]:
        """By protocol, whether in every case it carries the traffic within the target."""
        return {k: not (self.overloads(k) or self.misroutes(k)) for k in self.protocols}

    def overloads(self, label: str) -> bool:
        """Whether this protocol takes some link past the target."""
        return bool(
            is_over(max(c.outcomes[label].peak_utilisation for c in self.ranked), self.target)
        )

    def misroutes(self, label: str) -> bool:
        """Whether it loses traffic with no link overloaded, as by sending it to a dead one."""
        outcomes = (case.outcomes[label] for case in self.ranked)
        most = NEGLIGIBLE_LOSS * self.demand_bps
        return any(own.lost_bps > most and own.peak_utilisation <= 1 for own in outcomes)

    @property
    def availability(self) -> dict[str, float]:
        """By protocol, the share of all traffic that has a path, over a long time."""
        if not (day := self.day):
            return {}
        weights = day.demand.sum(axis=2)[day.pairs]
        return {
            k: float(v.availability @ weights / weights.sum()) for k, v in self.exposures.items()
        }
