"""TCP traffic: flows that arrive at random with sizes from a distribution, or that never end."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from antroute.network import traffic
from antroute.network.traffic import Packets, Sizes, Traffic

CONGESTION = (None, "cubic", "reno")  # a source's `congestion` is a place in this
CUBIC = CONGESTION.index("cubic")
HEADER_BYTES = 40  # of IP and TCP; an acknowledgement is nothing else
STAGGER = 1.0  # seconds within which endless flows start, unless that is over a tenth of their time

# The weight, σ and median bytes of each lognormal in the fit to a month of TCP flows on a campus's
# Internet link: Jurkiewicz, Rzym and Boryło, Computer Communications 167 (2021).
_AGH_2015 = (
    (0.3562, 0.391, 97.4),
    (0.2460, 0.809, 309),
    (0.2994, 1.077, 2127),
    (0.08065, 1.308, 25_681),
    (0.01504, 1.351, 4.167e5),
    (0.002075, 1.082, 5.602e6),
    (0.000683, 1.019, 5.343e7),
    (8.23e-6, 1.190, 5.145e8),
)
LARGEST_WAN_FLOW = 30e6  # bytes; larger ones would outlast most runs


def wide_area() -> Sizes:
    edges = np.geomspace(10, LARGEST_WAN_FLOW, 513)
    parts = [(weight, NormalDist(math.log(median), sigma)) for weight, sigma, median in _AGH_2015]
    below = [sum(weight * part.cdf(edge) for weight, part in parts) for edge in np.log(edges)]
    return Sizes.of(np.sqrt(edges[:-1] * edges[1:]), np.diff(below))


@dataclass(frozen=True)
class Transfers:
    """What a table's TCP flows are like."""

    sizes: Sizes
    congestion: str
    packet_bits: float  # of a full segment, with its header
    flows_per_pair: int = 1  # of endless ones

    def traffic(
        self, demand: np.ndarray, start: float, stop: float, random: np.random.Generator
    ) -> Traffic:
        """Flows whose data adds up to `demand`. For endless ones that is only an estimate."""
        packets = Packets(self.packet_bits, fixed_size=True, aggregate=False)
        if self.sizes.endless:
            made = traffic.constant(demand, start, stop, packets, random, self.flows_per_pair)
            spread = min(STAGGER, (stop - start) / 10)
            made.sources["start"] = start + spread * random.random(len(made.sources))
        else:
            made = traffic.poisson(demand, start, stop, packets)
        made.sources["congestion"] = CONGESTION.index(self.congestion)
        return replace(made, sizes=(self.sizes,))


def as_arrivals(offered: Traffic) -> np.ndarray:
    """The sources, with those of TCP timed to emit flows rather than packets."""
    if not offered.sizes:
        return offered.sources
    sources = offered.sources.copy()
    mean_bits = 8 * np.array([sizes.mean for sizes in offered.sizes])[sources["sizes"]]
    tcp, endless = sources["congestion"] > 0, mean_bits == math.inf
    sources["gap"][tcp & ~endless] *= (mean_bits / sources["bits"])[tcp & ~endless]
    sources["stop"][tcp & endless] = np.nextafter(sources["start"][tcp & endless], math.inf)
    return sources
