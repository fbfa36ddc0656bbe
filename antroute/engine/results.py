"""What one run measured."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Incident:
    """What followed an event, until it was undone or the next one began."""

    event: str
    at_s: float
    until_s: float
    lost: float
    lost_unnoticed: float  # of those, the ones that a dead link took before it could be noticed
    recovery_s: float | None  # until loss was near what it had been, and no link was overloaded
    adaptation_s: float | None  # until, besides, mean delay was within 25% of the optimum
    delay_mean_s: float | None
    optimal_delay_s: float | None
    delay_before_s: float | None = None  # the mean over the ten seconds before the event
    peak_utilisation: float | None = None  # the highest offered load in the period
    optimal_peak_utilisation: float | None = None
    stall_s: float | None = None  # the longest that a TCP flow waited after a loss to routing


@dataclass(frozen=True, eq=False)
class Trace:
    """A run's arrays. Their size does not depend on the number of packets."""

    # The time series, warm-up included. Entry i covers `time[i]` to `time[i + 1]`.
    time: np.ndarray
    sent: np.ndarray
    delivered: np.ndarray
    dropped: np.ndarray
    throughput_bps: np.ndarray
    delay_mean_s: np.ndarray  # NaN where nothing was delivered

    # After the warm-up.
    delay_edges_s: np.ndarray
    delay_counts: np.ndarray
    utilisation: np.ndarray  # by arc

    # The replay. Frame i covers `frame_time[i]` to `frame_time[i + 1]`, and shows its end.
    frame_time: np.ndarray
    frame_utilisation: np.ndarray  # by frame and arc
    frame_working: np.ndarray  # by frame and arc
    watched: np.ndarray  # the destinations whose trails are kept, the most affected first
    frame_trails: np.ndarray  # by frame, watched destination and arc: 255ths of the router's row
    ant_hops: np.ndarray  # rows of ant, arc, departure and arrival, for a sample of the ants

    # Results stored in format 1 lack the rest.
    peak_utilisation: np.ndarray | None = None  # a time series
    optimal_peak_utilisation: np.ndarray | None = None  # likewise; NaN where no bound holds
    optimal_delay_s: np.ndarray | None = None

    # Only for a protocol that has pheromone; for any other, `frame_trails` holds the routes.
    frame_routes: np.ndarray | None = None  # like `frame_trails`: the shares that the data takes
    frame_strength: np.ndarray | None = None  # by frame, watched destination and router: all of it

    # By arc, after the warm-up.
    link_throughput_bps: np.ndarray | None = None
    link_peak: np.ndarray | None = None  # offered utilisation
    link_dropped: np.ndarray | None = None
    link_queue_packets: np.ndarray | None = None  # the mean number waiting or being sent
    link_longest_queue_s: np.ndarray | None = None  # among the samples

    series_arcs: np.ndarray | None = None  # those that the scenario watches
    link_series: np.ndarray | None = None  # by interval and such arc: utilisation, drops, backlog
    pairs: np.ndarray | None = None  # `plane.PAIR` rows, after the warm-up
    flows: np.ndarray | None = None  # under TCP, a row for each class of size
    observed_names: np.ndarray | None = None  # what users' observers returned
    observed: np.ndarray | None = None  # rows of time, place among those names, and value

    @property
    def loss(self) -> np.ndarray:
        """The share dropped, of the packets whose journey ended in each interval."""
        return self.dropped / np.maximum(self.dropped + self.delivered, 1e-300)


@dataclass(frozen=True)
class Run:
    """One protocol on one seed. A figure that cannot be known is None."""

    protocol: str
    seed: int
    sent: float
    delivered: float
    dropped: dict[str, float]
    in_flight: float
    loss: float
    throughput_bps: float
    delay_mean_s: float | None
    delay_p50_s: float | None
    delay_p90_s: float | None
    delay_p99_s: float | None
    overhead: float
    hops: float | None
    hops_mean: float | None
    stretch: float | None
    looped: float | None
    reordered: float | None
    peak_utilisation: float
    incidents: tuple[Incident, ...]
    trace: Trace = field(repr=False, compare=False)
    peak_link: str | None = None  # the link direction that had the peak load
    peak_at_s: float | None = None  # and when it first did
    churn: float | None = None
    # The best that any routing could have done over the same time, with this seed.
    optimal_peak_utilisation: float | None = None
    optimal_delay_s: float | None = None
    optimum_tolerance: float | None = None
    excess_delay: float | None = None  # the share by which the mean delay lies above that
    # Under TCP. Flows that have not finished count with the time that they have taken so far.
    goodput_bps: float | None = None
    flows_started: int | None = None
    flows_finished: int | None = None
    unfinished: float | None = None  # a share of the flows that have a size
    completion_mean_s: float | None = None
    completion_p50_s: float | None = None
    completion_p99_s: float | None = None
    slowdown_mean: float | None = None
    slowdown_p50: float | None = None
    slowdown_p99: float | None = None
    retransmitted: float | None = None  # a share of the segments sent
    spurious: float | None = None  # likewise: those that arrived a second time
    timeouts: int | None = None
    fairness: float | None = None  # Jain's index of the endless flows' goodput

    def to_dict(self) -> dict[str, Any]:
        """Everything but the trace, as JSON would hold it."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "trace"}
        return plain | {"incidents": [asdict(incident) for incident in self.incidents]}


def whole(total: float) -> float:
    """A whole number of packets as an int. Only the fluid plane has fractions."""
    return int(total) if float(total).is_integer() else float(total)
