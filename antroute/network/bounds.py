"""The best that any routing could do: the least peak utilisation and the least mean delay.

Demand is in bit/s by source and target, and pairs that have no path are left out. `capacity` and
`delay` are by arc and default to the network's own. A capacity of 0 marks a dead link.
"""

import logging

import numpy as np

from antroute.errors import InputError
from antroute.network.model import Network
from antroute.network.paths import components, distances, ecmp_routes
from antroute.network.tolls import Search, search_delay, search_peak

EXACT = 1e-6  # bounds that are this close count as equal
VAST = 10_000_000  # destinations × arcs, beyond which a full search takes minutes
SAMPLED = 0.05  # the share by which a peak from a sample of the destinations is taken to be low

_EXACT_UP_TO = 60_000  # routers × arcs
_FINE_UP_TO = 2_000_000
_FULL = 0.99995
_SLACK = 5e-3  # by which routes may pass the least peak, to take shorter paths
_FULLEST = 0.99  # overloaded networks are routed as if they were this full


def routable(
    network: Network, demand: np.ndarray, capacity: np.ndarray | None = None
) -> np.ndarray:
    """The demand without the pairs that are cut off."""
    part = components(network, _capacity(network, capacity) > 0)
    return np.where((part[:, None] == part) & ~np.eye(network.size, dtype=bool), demand, 0.0)


def peak_tolerance(network: Network) -> float:
    """The share by which `least_peak_utilisation` may lie below the true value."""
    size = network.size * network.arcs
    return 0.0 if size <= _EXACT_UP_TO else 1e-3 if size <= _FINE_UP_TO else 1e-2


def delay_tolerance(network: Network) -> float:
    """The share by which `optimal_delay` may lie above the true value."""
    return peak_tolerance(network) or 1e-4


def is_vast(network: Network, demand: np.ndarray) -> bool:
    """Whether `least_peak_utilisation` starts from a sample of the destinations."""
    return bool(np.count_nonzero(demand.any(axis=0)) * network.arcs > VAST)


def least_peak_utilisation(
    network: Network, demand: np.ndarray, capacity: np.ndarray | None = None
) -> float:
    """The lowest utilisation of the busiest arc that any routing of the routable demand reaches.

    A value that cannot be certified to `peak_tolerance` is an error. For a vast problem it may
    instead be a certain lower bound whose closeness, `SAMPLED`, is an estimate.
    """
    if is_vast(network, demand):
        if peak := _peak_by_sample(network, routable(network, demand, capacity), capacity):
            return peak
        logging.getLogger("antroute").warning(
            f"The least peak load of {network.name} may take some minutes to find."
        )
    lower, upper = Optimiser(network).peak(demand, capacity)
    if not upper <= lower * (1 + peak_tolerance(network) + EXACT):
        raise InputError(
            f"{network.name}: the least peak utilisation lies between {lower:.6g} and {upper:.6g}, "
            "and could not be found more closely; check for capacities or demands in a wrong unit"
        )
    return lower


def optimal_delay(
    network: Network,
    demand: np.ndarray,
    packet_bits: float,
    capacity: np.ndarray | None = None,
    delay: np.ndarray | None = None,
) -> float | None:
    """The mean delay of a packet under the best fixed split, with M/M/1 links and propagation.

    None if there is no routable demand, more than the network can carry, or so nearly that much
    that no value can be certified.
    """
    return Optimiser(network).delay(demand, packet_bits, capacity, delay)


class Optimiser:
    """Solves one problem after another on a network, starting each from the last one's answer.

    A `tolerance` above the network's own makes it quicker.
    """

    def __init__(self, network: Network, tolerance: float = 0.0) -> None:
        self._network, self._tolerance = network, tolerance
        self._last_peak: Search | None = None
        self._last_delay: Search | None = None

    def peak(
        self, demand: np.ndarray, capacity: np.ndarray | None = None, at_least: float = 0.0
    ) -> tuple[float, float]:
        """Certified lower and upper bounds on the least peak utilisation."""
        network, capacity = self._network, _capacity(self._network, capacity)
        demand = routable(network, demand, capacity)
        if not (total := demand.sum()):
            return 0.0, 0.0
        room, unit = capacity / capacity.max(), total / capacity.max()
        tolerance = max(self._tolerance, peak_tolerance(network))
        self._last_peak = found = search_peak(
            network, demand / total, room, tolerance or 1e-3, at_least / unit, self._last_peak
        )
        lower, upper = found.lower, found.upper
        if upper > lower * (1 + (tolerance or 1e-12)):
            from antroute.network.simplex import polish

            lower, upper = polish(found.flow, room, lower, upper)
        return float(lower * unit), float(upper * unit)

    @property
    def tolls(self) -> np.ndarray:
        """By arc, how much it held up the last `peak`. Only bottlenecks have a toll."""
        return self._last_peak.tolls if self._last_peak else np.zeros(self._network.arcs)

    def delay(
        self,
        demand: np.ndarray,
        packet_bits: float,
        capacity: np.ndarray | None = None,
        delay: np.ndarray | None = None,
        ceiling: float = 1.0,
    ) -> float | None:
        """Like `optimal_delay`, among the routings that load no arc above `ceiling`."""
        network, usable = self._network, _capacity(self._network, capacity)
        demand = routable(network, demand, usable)
        if not (total := demand.sum()):
            return None
        self._last_delay = found = search_delay(
            network,
            demand / total,
            usable / total,
            packet_bits / total,
            network.delay if delay is None else delay,
            max(self._tolerance, delay_tolerance(network)),
            lambda: self.peak(demand, usable)[1] <= _FULL * ceiling,
            ceiling,
            self._last_delay,
        )
        return float(found.upper) if found else None

    def routes(
        self,
        demand: np.ndarray,
        packet_bits: float,
        capacity: np.ndarray | None = None,
        delay: np.ndarray | None = None,
        ceiling: float = 1.0,
    ) -> np.ndarray:
        """The routing of least mean delay that loads no arc above `ceiling`.

        If there is none, the ceiling rises to just above the least peak. The result is shares as
        [destination, arc], free of loops, for every router that has a path, with traffic or not.
        """
        network, usable = self._network, _capacity(self._network, capacity)
        delay = network.delay if delay is None else delay
        if not (peak := self.peak(demand, usable)[1] * (1 + _SLACK)):
            with np.errstate(divide="ignore"):
                return ecmp_routes(network, delay + packet_bits / usable)
        if peak > _FULLEST:
            demand, peak, ceiling = demand * _FULLEST / peak, _FULLEST, 0.0
        self.delay(demand, packet_bits, usable, delay, min(max(ceiling, peak), 1))
        found = self._last_delay or self._last_peak
        assert found
        return found.flow.routes(found.prices)


def _peak_by_sample(network: Network, demand: np.ndarray, capacity: np.ndarray | None) -> float:
    """Any tolls give a lower bound. Take those that are best for a few destinations, if what
    the whole demand would pay agrees with the sample's own peak. Otherwise 0."""
    drawn, usable = demand.sum(axis=0), _capacity(network, capacity)
    if not drawn.any():
        return 0.0
    count = VAST // 2 // network.arcs
    marks = (np.arange(count) + 0.5) * drawn.sum() / count
    picks = np.bincount(np.cumsum(drawn).searchsorted(marks), minlength=network.size)
    sample = demand * (picks / np.maximum(drawn, 1e-300))
    sample *= (demand.sum(axis=1) / np.maximum(sample.sum(axis=1), 1e-300))[:, None]
    optimiser = Optimiser(network, SAMPLED / 2)
    upper = optimiser.peak(sample, usable)[1]
    prices = np.divide(optimiser.tolls, usable, out=np.full(network.arcs, np.inf), where=usable > 0)
    paid = np.vdot(np.where(demand.T > 0, distances(network, prices), 0), demand.T)
    lower = float(paid / optimiser.tolls.sum())
    return lower if abs(upper - lower) <= SAMPLED * lower else 0.0


def _capacity(network: Network, capacity: np.ndarray | None) -> np.ndarray:
    """A link that is dead in one direction is dead in both."""
    if capacity is None:
        return network.capacity
    return np.where(capacity[network.reverse] > 0, capacity, 0.0)
