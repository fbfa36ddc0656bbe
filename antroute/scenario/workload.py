"""One `[[traffic]]` table of a scenario, scaled and turned into packet sources."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from antroute.errors import InputError, located
from antroute.network import traffic
from antroute.network.demand import load_demands
from antroute.network.model import Network
from antroute.network.readers.sizes import load_sizes
from antroute.network.traffic import Packets, Traffic
from antroute.network.transfers import Transfers
from antroute.scenario.keys.traffic import TrafficSettings

MAX_DRAWS = 1000


class Workload:
    def __init__(
        self, settings: TrafficSettings, network: Network, base: Path, duration: float
    ) -> None:
        self.settings, self._network = settings, network
        self.demands = demands = load_demands(settings.matrix, network, base=base)
        # Endless flows have no rate. Planners are told that they will just fill the network.
        self._load = 1.0 if settings.endless else settings.load
        scaled = self._load or settings.rate or settings.session_gap
        if not (demands.absolute or scaled or self._pair_gap):
            raise InputError(f"{settings.matrix!r} gives only a shape; add `load` or `rate`")
        self._packets = Packets(
            8 * settings.packet_size,
            settings.sizes == "fixed",
            settings.window or 0,
            aggregate=not settings.flows and settings.arrivals != "sessions",
        )
        self.files, self._assumed = list(demands.files), list(demands.assumptions)
        if settings.arrivals == "tcp":
            with located("flow_size"):
                sizes, assumed, files = load_sizes(settings.flow_size, base)
            self.files, self._assumed = self.files + files, self._assumed + assumed
            self._transfers = Transfers(
                sizes, settings.congestion, self._packets.bits, settings.flows or 1
            )
        starts = settings.start + np.asarray(demands.starts, float)
        self._stop = min(settings.stop or duration, duration)
        stop = min(self._stop, settings.start + demands.end)
        stops = np.minimum(np.append(starts[1:], stop), stop)
        self.spans = list(zip(starts[starts < stop].tolist(), stops.tolist(), strict=False))
        self._scale = settings.scale or 1.0
        chosen = self._pairs(np.random.default_rng(0))  # refuses routers that cannot be used
        played = demands.matrices[: len(self.spans)]
        self.pairs = sum(int(np.count_nonzero(own[chosen])) for own in played)

    @property
    def smooth(self) -> bool:
        """Whether each pair sends at the matrix's rate throughout, rather than in bursts."""
        return self.settings.arrivals in ("poisson", "cbr")

    @property
    def seeded(self) -> bool:
        """Whether each seed draws its own matrix."""
        return bool(self.settings.drawn or self.settings.spread)

    @property
    def assumptions(self) -> list[str]:
        end = self.settings.start + self.demands.end
        ended = [f"The matrices end at {end:g} s, and then they send nothing."]
        return [*self._assumed, *ended * (end < self._stop)]

    @property
    def steps(self) -> list[float]:
        """When each of its matrices starts and stops."""
        return [time for span in self.spans for time in span]

    def shape(self) -> np.ndarray:
        """A typical matrix at the present scale."""
        return np.mean(self._scaled(np.random.default_rng(0)), axis=0)

    def intervals(self) -> list[tuple[float, float, np.ndarray]]:
        """The start, stop and typical matrix of each interval, at the present scale."""
        matrices = self._scaled(np.random.default_rng(0))
        return [(*span, matrix) for span, matrix in zip(self.spans, matrices, strict=True)]

    def scale_to_load(self, worst_peak: Callable[[Iterator[np.ndarray]], float]) -> None:
        """Make the busiest matrix's least peak utilisation `load`, even if the run ends first."""
        if self._load:
            pairs = self._pairs(np.random.default_rng(0))
            peak = worst_peak(matrix * pairs for matrix in self.demands.matrices)
            if not peak:
                raise InputError("load: none of the demand has a route; give `rate` instead")
            self._scale = self._load / peak

    def traffic(self, random: np.random.Generator) -> Traffic:
        settings = self.settings
        spread = 1 + settings.spread * random.uniform(-1, 1, (self._network.size, 1))
        parts = zip(self._scaled(random), self.spans, strict=True)
        return Traffic.join(
            [self._sources(matrix * spread, *span, random) for matrix, span in parts]
        )

    @property
    def _pair_gap(self) -> float | None:
        return None if self.settings.arrivals == "sessions" else self.settings.packet_gap

    def _pairs(self, random: np.random.Generator) -> np.ndarray:
        """Marks the pairs of the chosen routers. A draw that has no demand is made again."""
        for _ in range(MAX_DRAWS if self.settings.drawn else 1):
            sources = self._mask(self.settings.sources, random)
            pairs = np.outer(sources, self._mask(self.settings.targets, random))
            if any(matrix[pairs].any() for matrix in self.demands.matrices[: len(self.spans)]):
                return pairs
        raise InputError("no pair of routers has any demand; check the matrix and the routers")

    def _mask(self, routers: int | list[str] | None, random: np.random.Generator) -> np.ndarray:
        network = self._network
        mask = np.full(network.size, routers is None)
        if isinstance(routers, list):
            mask[[network.router(name) for name in routers]] = True
        elif routers:
            if routers > len(endpoints := np.flatnonzero(network.endpoints)):
                raise InputError(
                    f"cannot draw {routers} of {len(endpoints)} routers; ask for fewer"
                )
            mask[random.choice(endpoints, routers, replace=False)] = True
        return mask

    def _scaled(self, random: np.random.Generator) -> list[np.ndarray]:
        settings, bits = self.settings, self._packets.bits
        pairs, matrices = self._pairs(random), self.demands.matrices
        busiest = max((matrix * pairs for matrix in matrices), key=np.sum)
        total = settings.rate
        if settings.session_gap:
            senders = np.count_nonzero(busiest.any(axis=1))
            total = senders * settings.session_packets * bits / settings.session_gap
        elif self._pair_gap:
            total = np.count_nonzero(busiest) * bits / self._pair_gap
        scale = total / busiest.sum() if total else self._scale
        return [matrix * pairs * scale for matrix in matrices[: len(self.spans)]]

    def _sources(
        self, demand: np.ndarray, start: float, stop: float, random: np.random.Generator
    ) -> Traffic:
        s, common = self.settings, (demand, start, stop, self._packets)
        if s.arrivals == "tcp":
            return self._transfers.traffic(demand, start, stop, random)
        if s.arrivals == "cbr":
            return traffic.constant(*common, random, s.flows or 1)
        if s.arrivals == "on-off":
            return traffic.on_off(*common, random, s.on, s.off, s.shape, s.flows or 1)
        if s.arrivals == "sessions" and s.packet_gap:
            return traffic.sessions(*common, random, s.session_packets, s.packet_gap)
        return traffic.poisson(*common, s.flows or 1)
