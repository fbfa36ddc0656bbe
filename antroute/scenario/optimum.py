"""The best that any routing could do at each moment of a run.

Time is cut into pieces, in each of which the links and the demand stand still. Each distinct state
is solved once. Where change is gradual only some pieces are solved, and the rest interpolated.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from antroute.digests import digest
from antroute.engine.results import Run
from antroute.engine.setup import Episode, Setup
from antroute.network import bounds
from antroute.network.model import Network
from antroute.network.overrides import Overrides, change_times, link_state, usable_capacity

TOLERANCE = 0.01  # for a piece that is interpolated
FEW_PIECES = 40  # are each solved as closely as the network's size allows
QUICK_PEAK, QUICK_DELAY = 3e-3, 1e-3  # the solver's tolerances when there are more
QUICK_LARGE_PEAK = 0.01  # likewise, on a network too large for exact peaks
FIRST_STRIDE = 8  # pieces between the first samples of a gradual change
SUDDEN = 0.2  # a scheduled value that moves by more is solved on both sides
MOST_SOLVED = 1_000  # distinct states
MOST_ENTRIES = 200_000_000  # routers × arcs, added up over those states

_SOLUTIONS: dict[str, Any] = {}  # a sweep's points, and a scenario's seeds, pose the same problems


@dataclass(frozen=True, eq=False)
class Optimum:
    """Entry i covers `time[i]` to `time[i + 1]`. NaN means that no bound holds."""

    time: np.ndarray
    peak: np.ndarray
    delay: np.ndarray
    demand: np.ndarray  # the bit/s that have a path
    tolerance: float = 0.0

    def between(self, start: float, stop: float) -> tuple[float | None, float | None]:
        """The worst state's least peak, and the least mean delay of all the traffic."""
        peak, delay = (float(own[0]) for own in self.by_interval(np.array([start, stop])))
        return None if np.isnan(peak) else peak, None if np.isnan(delay) else delay

    def by_interval(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Like `between`, from each of these times to the next."""
        inner = self.time[slice(*self.time.searchsorted(times[[0, -1]]))]
        cuts = np.union1d(times, inner)
        seconds, firsts = np.diff(cuts), cuts.searchsorted(times[:-1]).clip(max=len(cuts) - 2)
        if not len(seconds):
            return np.full(1, np.nan), np.full(1, np.nan)
        pieces = self.time.searchsorted(cuts[:-1], "right") - 1
        bits = self.demand[pieces] * seconds * (seconds > 1e-9)
        waits = np.add.reduceat(np.where(bits > 0, bits * self.delay[pieces], 0), firsts)
        with np.errstate(invalid="ignore"):
            delays = waits / np.add.reduceat(bits, firsts)
        return np.maximum.reduceat(np.where(seconds > 1e-9, self.peak[pieces], 0), firsts), delays

    def on_episode(self, episode: Episode) -> Episode:
        peak, delay = self.between(episode.start, episode.end)
        return replace(episode, optimal_peak=peak, optimal_delay=delay)

    def beside(self, run: Run, warmup: float) -> Run:
        """A run with the optimum over its own time."""
        peak, delay = self.between(warmup, run.trace.time[-1])
        peaks, delays = self.by_interval(run.trace.time)
        return replace(
            run,
            optimal_peak_utilisation=peak,
            optimal_delay_s=delay,
            optimum_tolerance=None if peak is None else self.tolerance,
            excess_delay=run.delay_mean_s / delay - 1 if delay and run.delay_mean_s else None,
            trace=replace(run.trace, optimal_peak_utilisation=peaks, optimal_delay_s=delays),
        )


def no_optimum(duration: float) -> Optimum:
    """For traffic that has no steady rate."""
    return Optimum(np.array([0, duration]), np.full(1, np.nan), np.full(1, np.nan), np.ones(1))


def least_peak(network: Network, demand: np.ndarray, capacity: np.ndarray) -> float:
    """It is in proportion to the demand, so one solution serves every scale of a matrix."""
    if not (total := demand.sum()):
        return 0.0
    if (key := digest([network, np.float32(demand / total), capacity])) not in _SOLUTIONS:
        _SOLUTIONS[key] = bounds.least_peak_utilisation(network, demand, capacity), total
    peak, solved_for = _SOLUTIONS[key]
    return float(peak * (total / solved_for))


def worst_peak(
    network: Network, capacities: Sequence[np.ndarray], demands: Iterable[np.ndarray]
) -> float:
    """The highest `least_peak` of any of the demands, with any of the capacities."""
    optimiser, highest, worst = bounds.Optimiser(network, 1e-3), 0.0, 0.0
    rival = None
    for number, problem in enumerate((d, capacity) for d in demands for capacity in capacities):
        if number < FEW_PIECES:
            highest = worst = max(worst, least_peak(network, *problem))
        elif (peak := optimiser.peak(*problem, at_least=highest)[0]) > highest * (1 + bounds.EXACT):
            highest, rival = peak, problem  # most others are seen to be lower at a glance
    return least_peak(network, *rival) if rival else worst


def find_optimum(setup: Setup, progress: Callable[[float], object] = bool) -> Optimum:
    """Solve both sides of each sudden change, and between them until interpolation serves.

    `progress` is told what share has been solved of the most states that may be needed.
    """
    time, sudden = _pieces(setup)
    count = len(time) - 1
    states = _States(setup, time, quick=count > FEW_PIECES)
    stride = FIRST_STRIDE if states.quick else 1
    after = time.searchsorted(sudden)
    due = np.unique(np.r_[:count:stride, count - 1, after - 1, after].clip(0, count - 1))
    values, known = np.full((count, 3), np.nan), np.zeros(count, bool)

    def interpolated(pieces: np.ndarray) -> np.ndarray:
        middles = time[1:] + time[:-1]
        return np.transpose(
            [np.interp(middles[pieces], middles[known], v) for v in values[known].T]
        )

    while len(due):
        guesses = interpolated(due) if known.any() else values[due]
        # If not all can be solved, those that are should be spread over the whole run.
        crowded = len(due) > states.most - states.solved
        for piece in np.random.default_rng(0).permutation(due) if crowded else due:
            if found := states.solve(piece):
                values[piece], known[piece] = found, True
                progress(states.solved / min(count, states.most))
            elif states.refused > MOST_SOLVED:  # few of the rest would be states seen before
                break
        foreseen = np.isclose(guesses, values[due], TOLERANCE, 0, equal_nan=True).all(axis=1)
        if not known[due].all():
            break
        solved = np.flatnonzero(known)
        left, right = solved[:-1], solved[1:]
        # Where many guesses miss, as in a random walk, those that hit were only lucky.
        doubted = np.zeros(count, bool)
        doubted[due] = ~foreseen | (foreseen.mean() < 0.8)
        due = ((left + right) // 2)[(right - left > 1) & (doubted[left] | doubted[right])]

    tolerance = states.tolerance if known.all() else max(states.tolerance, TOLERANCE)
    if len(due):  # the limit was reached, so the doubt is how far solved neighbours differ
        steps = np.abs(np.diff(values[known, :2], axis=0)) / values[known, :2][1:].clip(1e-300)
        tolerance = max(tolerance, float(np.nan_to_num(steps).clip(max=1).mean(axis=0).max()))
    values[~known] = interpolated(np.flatnonzero(~known))
    if states.quick:
        measured = known & (time[1:] > setup.warmup)
        worst = int(np.argmax(np.where(measured, values[:, 0], -1)))
        values[worst, 0] = np.maximum(values[worst, 0], states.close_peak(worst))
    peak, delay, demand = values.T
    return Optimum(time, peak, delay, demand, tolerance)


def _pieces(setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """The times that bound the pieces, and those of them at which the change is sudden."""
    duration, schedule, swing = setup.duration, setup.steady, setup.traffic.swing
    sudden: list[Any] = [change_times(setup.overrides, duration), setup.steps]
    sudden += [schedule.jumps(field, SUDDEN)["time"] for field in ("up", "capacity", "delay")]
    gradual: list[Any] = [schedule.times(duration), swing.times(duration) if swing else []]
    time = np.unique(np.concatenate([[0, duration], *sudden, *gradual]).clip(0, duration))
    return time[np.append(np.diff(time) > 1e-9, True)], np.concatenate(sudden)


class _States:
    """Solves the state of a piece of time, unless the same state has been solved before."""

    def __init__(self, setup: Setup, time: np.ndarray, *, quick: bool) -> None:
        self._setup, self._time, self.quick = setup, time, quick
        network = setup.network
        self._overrides = Overrides(setup.overrides)
        closeness = QUICK_LARGE_PEAK if bounds.peak_tolerance(network) else QUICK_PEAK
        self._peaks = bounds.Optimiser(network, closeness)
        self._delays = bounds.Optimiser(network, QUICK_DELAY)
        self._found: dict[str, Any] = {}
        self._seen: set[str] = set()
        self.refused = 0
        self.tolerance = max(bounds.delay_tolerance(network), closeness * quick)
        affordable = max(MOST_ENTRIES // (network.size * network.arcs), FEW_PIECES)
        self.most = min(MOST_SOLVED, affordable)

    @property
    def solved(self) -> int:
        return len(self._seen)

    def solve(self, piece: int) -> tuple[float, float, float] | None:
        """The least peak, the least delay and the demand. None once the limit has been reached."""
        network, (demand, links) = self._setup.network, self._state(piece)
        capacity, delay, bits = usable_capacity(links), links["delay"], self._packet_bits(piece)
        if (links["loss"] % 1)[capacity > 0].any():
            # What a link loses unannounced loads no later link, so a protocol could beat a bound.
            return np.nan, np.nan, demand.sum()
        loading = digest([np.float32(demand), capacity])
        state = digest([loading, delay, bits])
        if state not in self._seen and self.solved >= self.most:
            self.refused += 1
            return None
        self._seen.add(state)
        problem: Any = demand, bits, capacity, delay
        if bounds.is_vast(network, demand):
            self.tolerance = bounds.SAMPLED
            return least_peak(network, demand, capacity), np.nan, demand.sum()
        if self.quick:
            peak = _once(self._found, loading, lambda: self._peaks.peak(demand, capacity)[0])
            memory, key, optimiser = self._found, state, self._delays
        else:
            peak = least_peak(network, demand, capacity)
            memory, key, optimiser = _SOLUTIONS, digest([network, state]), bounds.Optimiser(network)
        least = _once(memory, key, lambda: optimiser.delay(*problem)) if bits and peak < 1 else None
        return peak, least or np.nan, demand.sum()

    def close_peak(self, piece: int) -> float:
        demand, links = self._state(piece)
        return least_peak(self._setup.network, demand, usable_capacity(links))

    def _state(self, piece: int) -> tuple[np.ndarray, np.ndarray]:
        """The demand that has a path, and the links."""
        setup, (start, stop) = self._setup, self._time[piece : piece + 2]
        network, middle = setup.network, (start + stop) / 2
        links = link_state(network, self._overrides.at(middle), middle, setup.steady.links(middle))
        demand = setup.traffic.demand(network.size, start, stop)
        return bounds.routable(network, demand, usable_capacity(links)), links

    def _packet_bits(self, piece: int) -> float | None:
        """The delay bound needs Poisson traffic, with exponential sizes of one mean."""
        sources, middle = self._setup.traffic.sources, self._time[piece : piece + 2].mean()
        on = sources[(sources["start"] < middle) & (sources["stop"] > middle)]
        fit = len(on) and not (on["fixed_gap"] | on["fixed_size"]).any() and not np.ptp(on["bits"])
        return float(on["bits"][0]) if fit else None


def _once(memory: dict[str, Any], key: str, solve: Callable[[], Any]) -> Any:
    if key not in memory:
        memory[key] = solve()
    return memory[key]
