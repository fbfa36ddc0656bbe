"""Where packets come from. Each source has its own random stream, whatever else happens."""

import heapq
import math

import numpy as np

from antroute.engine.packet.state import ACK, DATA, FLOW_STATE, LANE, State, schedule
from antroute.engine.pool import NONE, allocate
from antroute.engine.senders import after_gap
from antroute.jit import inline, no_alloc
from antroute.network.traffic import Traffic
from antroute.streams import exponential, scramble, uniform


def assign_lanes(sources: np.ndarray, first: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Chain the sources from `first` on into the fewest lanes. Gives those, and the successors."""
    successors = np.full(len(sources), -1)
    leaders: list[int] = []
    lasts: list[tuple[float, int]] = []
    starts, stops = sources["start"].tolist(), sources["stop"].tolist()
    for source in (first + np.argsort(sources["start"][first:], kind="stable")).tolist():
        if lasts and lasts[0][0] <= starts[source]:
            successors[heapq.heappop(lasts)[1]] = source
        else:
            leaders.append(source)
        heapq.heappush(lasts, (stops[source], source))
    lanes = np.zeros(len(leaders), LANE)
    lanes["source"] = leaders
    return lanes, successors


def flow_table(traffic: Traffic, fewest_hops: np.ndarray) -> np.ndarray:
    """The flows, with an alias table for each source that has several."""
    flows = np.zeros(len(traffic.flows), FLOW_STATE)
    flows["source"], flows["target"] = traffic.flows["source"], traffic.flows["target"]
    flows["fewest_hops"] = fewest_hops[flows["target"], flows["source"]]
    flows["port"] = np.repeat(~traffic.sources["aggregate"], traffic.sources["flows"])
    flows["keep"], flows["choices"] = 1, np.arange(len(flows))[:, None]
    for first, count in traffic.sources[["first_flow", "flows"]][traffic.sources["flows"] > 1]:
        own = slice(first, first + count)
        flows["keep"][own], alias = _alias_table(traffic.flows["share"][own] * count)
        flows["choices"][own, 1] = first + alias
    return flows


def _alias_table(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Level columns of mean height 1: tall ones fill the short ones, in order, then each other."""
    is_tall = height >= min(1, height.max())
    short, tall = np.flatnonzero(~is_tall), np.flatnonzero(is_tall)
    lack = np.concatenate([[0], np.cumsum(1 - height[short])])
    spare = np.cumsum(height[tall] - 1)
    keep, alias = height.copy(), np.zeros(len(height), np.int64)
    alias[short] = tall[np.searchsorted(spare, lack[:-1], "right").clip(max=len(tall) - 1)]
    keep[tall] = 1 + spare - lack[np.searchsorted(lack, spare).clip(max=len(short))]
    alias[tall] = np.append(tall[1:], tall[-1])
    return keep, alias


@no_alloc
def open_lane(state: State, index: int, source: int) -> None:
    """Schedule a lane's first packet from this source, or else from a later one."""
    lane = state.lanes[index]
    lane["due"] = math.inf
    for place in range(state.windows.shape[1]):
        state.windows[index, place] = 0
    while source >= 0:
        coming = state.sources[source]
        label = np.uint64(state.packet_seed) ^ np.uint64(source)
        state.streams[index, 0] = np.uint64(scramble(label) * 2.0**53) << np.uint64(11)
        due = coming["start"]
        if not coming["fixed_gap"]:
            due = _after(state, coming, due, exponential(state.streams[index]))
        if due < coming["stop"]:
            lane["due"], lane["source"] = due, source
            _draw_flow(state, index)
            break
        source = state.successors[source]
    schedule(state, len(state.wires) + index, lane["due"])


@inline
def emit(state: State, index: int) -> np.uint32:
    """Create the packet that a lane has due."""
    lane = state.lanes[index]
    source = state.sources[lane["source"]]
    bits = source["bits"] * (1.0 if source["fixed_size"] else exponential(state.streams[index]))
    return create(state, lane["flow"], DATA, bits, lane["due"])


@inline
def _draw_flow(state: State, index: int) -> None:
    """Choose the flow of a lane's next packet. Done ahead, it keeps nothing else waiting."""
    source = state.sources[state.lanes[index]["source"]]
    column = uniform(state.streams[index]) * source["flows"]
    entry = state.flows[np.uint32(source["first_flow"] + int(column))]
    state.lanes[index]["flow"] = entry["choices"][np.uint8(column - int(column) >= entry["keep"])]


@inline
def create(state: State, number: np.uint32, kind: int, bits: float, now: float) -> np.uint32:
    """A packet of a flow, or NONE. An acknowledgement goes the other way, and is not data."""
    slot, flow = allocate(state.pool, state.packets), state.flows[number]
    source, target = flow["source"], flow["target"]
    if kind == ACK:
        source, target = target, source
    if slot != NONE:
        packet = state.packets[slot]
        packet["born"], packet["bits"], packet["flow"] = now, bits, number
        packet["target"], packet["port"], packet["kind"] = target, flow["port"], kind
        packet["hops"] = packet["looped"] = 0
        for word in range(state.visited.shape[1]):
            state.visited[slot, word] = 0
        state.originated[source, target] += bits
        if kind != ACK:
            counted = np.uint8(now >= state.warmup)
            state.tally[counted]["sent"] += 1
            flow["sent"] += counted
            flow["bits"] += counted * bits
    return slot


@inline
def next_due(state: State, index: int) -> float:
    """When a lane's present source would send again."""
    lane = state.lanes[index]
    source = state.sources[lane["source"]]
    gaps = 1.0 if source["fixed_gap"] else exponential(state.streams[index])
    return _after(state, source, lane["due"], gaps)


@inline
def _after(state: State, source: np.void, time: float, gaps: float) -> float:
    """The time some of a source's mean gaps later."""
    if not len(state.drift.factors):
        return time + source["gap"] * gaps
    router = np.int64(state.flows[source["first_flow"]]["source"])
    return after_gap(state.drift, router, time, source["gap"] * gaps, source["stop"])


@inline
def wait_until(state: State, index: int, due: float) -> None:
    """Schedule a lane's next packet, from its next source if this one stops before `due`."""
    lane = state.lanes[index]
    if due < state.sources[lane["source"]]["stop"]:
        lane["due"] = due
        schedule(state, len(state.wires) + index, due)
        _draw_flow(state, index)
    else:
        open_lane(state, index, state.successors[lane["source"]])
