"""The packet plane as the control plane sees it."""

import math
from dataclasses import fields

import numpy as np

from antroute.engine.forwarding import BY_FLOWLET, FLOWLET, FLOWLETS, Forwarding
from antroute.engine.packet import events, sources
from antroute.engine.packet.state import (
    FLOW_STATE,
    LANE,
    PACKET,
    SEGMENT,
    WIRE,
    State,
    TcpState,
    calendar_with_room,
)
from antroute.engine.plane import PAIR, Plane
from antroute.engine.pool import NONE, POOL
from antroute.engine.senders import Drift
from antroute.engine.setup import Setup, Stream
from antroute.engine.tcp import transport
from antroute.errors import InputError
from antroute.network.paths import fewest_hops
from antroute.network.traffic import Traffic
from antroute.network.transfers import HEADER_BYTES, as_arrivals
from antroute.streams import stream

POOL_BYTES = 2**31  # reserved at most; only what packets really use is ever touched


class PacketPlane(Plane):
    def __init__(self, setup: Setup, forwarding: Forwarding) -> None:
        super().__init__(setup, forwarding)
        network = setup.network
        self._wait_revised = np.zeros(network.arcs)  # by changes to arcs that had a queue
        wires = np.zeros(network.arcs, WIRE)
        wires["far_router"], wires["reverse"] = network.target, network.reverse
        flowlets = FLOWLETS * (forwarding.flow_split == BY_FLOWLET)
        self.state = state = State(
            packets=np.zeros(1, PACKET),
            visited=np.zeros((1, math.ceil(network.size / 64)), np.uint64),
            pool=np.zeros(1, POOL),
            wires=wires,
            calendar=np.zeros(0, np.int64),
            first=network.first.astype(np.uint32),
            sources=setup.traffic.sources[:0],
            drift=Drift.of(setup.traffic),
            successors=np.zeros(0, np.int64),
            lanes=np.zeros(1, LANE),
            windows=np.zeros((0, 0)),
            streams=np.zeros((0, 1), np.uint64),
            flows=np.zeros(0, FLOW_STATE),
            flow_drops=np.zeros(0),
            flowlets=np.zeros((network.size, flowlets), FLOWLET),
            links=self.links,
            known=self.known,
            routes=self.routes,
            meters=self.meters,
            originated=self.originated,
            tally=self.tally,
            dropped=self.dropped,
            histogram=self.histogram,
            control_bits=self.control_bits,
            loss_stream=stream(setup.seed, Stream.LOSS),
            split_stream=stream(setup.seed, Stream.SPLITTING),
            packet_seed=int(stream(setup.seed, Stream.PACKETS)[0]) >> 1,
            warmup=setup.warmup,
            buffer_packets=setup.buffer.packets,
            buffer_seconds=setup.buffer.seconds,
            buffer_bits=setup.buffer.bits,
            router_buffer=setup.router_buffer,
            hop_limit=setup.hop_limit,
            ttl=setup.ttl,
            forwarding=forwarding,
        )
        state.packets["due"][NONE] = math.inf  # an empty link's next event
        self.extend(setup, 0.0)

    def extend(self, setup: Setup, now: float) -> None:
        super().extend(setup, now)
        if setup.traffic.sizes and not self.transport:
            self.transport = transport.new_transport(setup)
            own = {field.name: getattr(self.state, field.name) for field in fields(State)}
            self.state = TcpState(**own, transport=self.transport)
        state = self.state
        self.advance = state.bind(events.advance)
        self.send = state.bind(events.send)
        self.collect = state.bind(events.collect)
        self._apply_change = state.bind(events.apply_change)
        slots = min(_most_packets(setup), POOL_BYTES // (PACKET.itemsize + state.visited[0].nbytes))
        if slots > len(state.packets):
            used = state.pool["used"][0] + 1
            packets, visited = state.packets[:used], state.visited[:used]
            state.update(
                packets=_padded(packets, slots), visited=_padded(visited, slots, visited.shape[1])
            )
        if (tcp := self.transport) and len(tcp.headers) < len(state.packets):
            tcp.update(
                headers=_padded(tcp.headers[: state.pool["used"][0] + 1], len(state.packets))
            )
        if len(setup.traffic.sources) > len(state.sources) or not len(state.calendar):
            self._add_sources(setup.traffic)

    def _change(self, arc: int, link: np.void, now: float) -> None:
        meter, capacity = self.meters[arc], self.links["capacity"][arc]
        if (slower := link["up"] * capacity / link["capacity"]) != 1:
            self._wait_revised[arc] += self._wait_to_come(now, arc) * (slower - 1)
        if not link["up"]:  # what was queued is never sent
            meter["accepted"] -= max(meter["busy_until"] - now, 0) * capacity
        self.links[arc] = link
        self._apply_change(arc, now)

    def queued(self, now: float) -> np.ndarray:
        return self.meters["waited"] + self._wait_revised - self._wait_to_come(now, slice(None))

    def _wait_to_come(self, now: float, arcs: int | slice) -> np.ndarray:
        """About how much of `waited`, which is counted as packets arrive, is still ahead."""
        meters = self.meters[arcs]
        backlog = np.maximum(meters["busy_until"] - now, 0)
        per_bit = meters["packets"] / np.maximum(meters["accepted"], 1)
        return backlog * self.links["capacity"][arcs] * per_bit * backlog / 2

    def pairs(self, now: float) -> np.ndarray:
        flows, sent = self.state.flows, np.flatnonzero(self.state.flows["sent"])
        pairs = np.zeros(len(sent), PAIR)
        for field in PAIR.names or ():
            pairs[field] = (self.state.flow_drops if field == "dropped" else flows[field])[sent]
        return pairs

    def due(self, ticket: int) -> float:
        return float(self.state.packets["due"][ticket]) if ticket != NONE else 0.0

    def check(self) -> None:
        if self.transport:
            transport.check(self.transport)
        if self.state.pool["exhausted"][0]:
            raise InputError(
                f"more than {len(self.state.packets):,} packets are in the network at once; "
                'lower the buffer or the rates, or set network.engine = "fluid"'
            )

    def in_flight(self) -> float:
        packets = self.state.packets[: self.state.pool["used"][0] + 1]
        counted = ((packets["kind"] <= SEGMENT) & (packets["born"] >= self.setup.warmup)).tolist()
        following, total = packets["next"].tolist(), 0
        for slot in self.state.wires["head"].tolist():
            while slot != NONE:
                total, slot = total + counted[slot], following[slot]
        return total

    def _add_sources(self, traffic: Traffic) -> None:
        """Give lanes to the sources beyond those that have them."""
        state, network = self.state, self.setup.network
        known, old_lanes = len(state.sources), len(state.lanes)
        arrivals = as_arrivals(traffic)
        lanes, successors = sources.assign_lanes(arrivals, known)
        flows = sources.flow_table(traffic, fewest_hops(network))
        flows[: len(state.flows)] = state.flows
        count = old_lanes + len(lanes)
        state.update(
            sources=arrivals,
            successors=np.append(state.successors, successors[known:]),
            lanes=np.concatenate([state.lanes, lanes], dtype=LANE),
            windows=_padded(state.windows, count, traffic.sources["window"].max(initial=0)),
            streams=_padded(state.streams, count, 1),
            flows=flows,
            flow_drops=_padded(state.flow_drops, len(flows)),
            calendar=calendar_with_room(state.calendar, network.arcs + count),
        )
        if self.transport:
            self.transport.update(**transport.traffic_fields(self.setup))
        open_lane = state.bind(sources.open_lane)
        for lane, source in enumerate(lanes["source"].tolist(), old_lanes):
            open_lane(lane, source)


def _padded(array: np.ndarray, *shape: int) -> np.ndarray:
    """A larger copy, whose new part takes no memory until it is used."""
    padded = np.zeros(shape, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def _most_packets(setup: Setup) -> int:
    """A generous bound on the packets and messages that can be in the network at once."""
    network, traffic = setup.network, setup.traffic
    capacity, delay = (
        max([setup.steady.highest(key), *(c.values.get(key, 0) for c in setup.overrides)])
        for key in ("capacity", "delay")
    )
    bits, packets = traffic.sources["bits"].min(initial=np.inf), traffic.packets(0, setup.duration)
    if traffic.sizes:
        bits, packets = min(bits, 8 * HEADER_BYTES), math.inf
    per_arc = 2 * (setup.buffer.room(capacity, bits) + capacity * delay / bits)
    return int(min(network.arcs * per_arc, 2 * packets)) + 2**20
