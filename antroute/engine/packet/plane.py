"""The packet plane as the control plane sees it."""

import math

import numpy as np

from antroute.engine.packet import forwarding, sources
from antroute.engine.packet.state import DATA, PACKET, WIRE, State
from antroute.engine.plane import Plane
from antroute.engine.pool import NONE, POOL
from antroute.engine.setup import Setup, Stream
from antroute.errors import InputError
from antroute.network.paths import fewest_hops
from antroute.streams import stream

POOL_BYTES = 2**31  # reserved at most; only what packets really use is ever touched


class PacketPlane(Plane):
    def __init__(self, setup: Setup, *, per_flow: bool, u_turns: bool) -> None:
        super().__init__(setup, per_flow=per_flow, u_turns=u_turns)
        network, traffic = setup.network, setup.traffic
        lanes, successors = sources.assign_lanes(traffic.sources)
        words = math.ceil(network.size / 64)
        slots = min(_most_packets(setup), POOL_BYTES // (PACKET.itemsize + 8 * words))
        wires = np.zeros(network.arcs, WIRE)
        wires["far_router"] = network.target
        wires["far_port"] = network.reverse - network.first[network.target]
        leaves = 1 << (network.arcs + len(lanes)).bit_length()
        self.state = state = State(
            packets=np.zeros(slots, PACKET),
            visited=np.zeros((slots, words), np.uint64),
            pool=np.zeros(1, POOL),
            wires=wires,
            calendar=np.full(2 * leaves, np.iinfo(np.int64).max),
            first=network.first.astype(np.uint32),
            sources=traffic.sources,
            successors=successors,
            lanes=lanes,
            windows=np.zeros((len(lanes), traffic.sources["window"].max(initial=0))),
            flows=sources.flow_table(traffic, fewest_hops(network)),
            links=self.links,
            known=self.known,
            routes=self.routes,
            meters=self.meters,
            originated=self.originated,
            tally=self.tally,
            histogram=self.histogram,
            control_bits=self.control_bits,
            packet_stream=stream(setup.seed, Stream.PACKETS),
            loss_stream=stream(setup.seed, Stream.LOSS),
            split_stream=stream(setup.seed, Stream.SPLITTING),
            flow_salt=int(stream(setup.seed, Stream.SPLITTING)[0]) >> 1,
            warmup=setup.warmup,
            buffer=setup.buffer,
            router_buffer=setup.router_buffer,
            hop_limit=setup.hop_limit,
            ttl=setup.ttl,
            per_flow=per_flow,
            u_turns=u_turns,
        )
        state.packets["due"][NONE] = math.inf  # an empty link's next event
        open_lane = state.bind(sources.open_lane)
        for lane, source in enumerate(lanes["source"].tolist()):
            open_lane(lane, source)
        self.advance = state.bind(forwarding.advance)
        self.send = state.bind(forwarding.send)
        self.collect = state.bind(forwarding.collect)
        self._apply_change = state.bind(forwarding.apply_change)

    def change(self, arc: int, link: np.void, now: float) -> None:
        meter = self.meters[arc]
        if not link["up"]:  # what was queued is never sent
            meter["accepted"] -= max(meter["busy_until"] - now, 0) * self.links["capacity"][arc]
        self.links[arc] = link
        self._apply_change(arc, now)

    def due(self, ticket: int) -> float:
        return float(self.state.packets["due"][ticket]) if ticket != NONE else 0.0

    def check(self) -> None:
        if self.state.pool["exhausted"][0]:
            raise InputError(
                f"more than {len(self.state.packets):,} packets are in the network at once; "
                'lower the buffer or the rates, or set network.engine = "fluid"'
            )

    def in_flight(self) -> float:
        packets = self.state.packets[: self.state.pool["used"][0] + 1]
        counted = ((packets["kind"] == DATA) & (packets["born"] >= self.setup.warmup)).tolist()
        following, total = packets["next"].tolist(), 0
        for slot in self.state.wires["head"].tolist():
            while slot != NONE:
                total, slot = total + counted[slot], following[slot]
        return total


def _most_packets(setup: Setup) -> int:
    """A generous bound on the packets and messages that can be in the network at once."""
    network, traffic = setup.network, setup.traffic
    capacity, delay = (
        max([getattr(network, key).max(), *(c.values.get(key, 0) for c in setup.overrides)])
        for key in ("capacity", "delay")
    )
    per_arc = setup.buffer + 2 * capacity * delay / traffic.sources["bits"].min(initial=np.inf)
    return int(min(network.arcs * per_arc, 2 * traffic.packets(0, setup.duration))) + 2**20
