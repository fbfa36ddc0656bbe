"""The fluid plane as the control plane sees it."""

import math

import numpy as np

from antroute.engine.fluid import messages, stepping
from antroute.engine.fluid.state import (
    DESTROYED,
    FATES,
    LANE,
    MAKEUP,
    MESSAGE,
    PARCEL,
    PORT,
    STEP,
    Ledger,
    State,
)
from antroute.engine.forwarding import BY_FLOW, Forwarding
from antroute.engine.plane import PAIR, Plane
from antroute.engine.pool import POOL
from antroute.engine.senders import Senders
from antroute.engine.setup import Setup, Stream
from antroute.errors import InputError
from antroute.network.overrides import change_times
from antroute.network.paths import fewest_hops
from antroute.streams import stream

MAX_ENTRIES = 20_000_000  # destinations × arcs, at some 150 bytes each
FINE_ENTRIES = 65_000  # beyond this, steps grow longer and less exact, up to tenfold
MAX_MESSAGES = 2**22  # in flight at once
UNKNOWN = "direct_hops", "looped", "reordered"  # these belong to single packets


class FluidPlane(Plane):
    def __init__(self, setup: Setup, forwarding: Forwarding) -> None:
        network, traffic = setup.network, setup.traffic
        ends = np.unique(traffic.flows["target"]).astype(np.int64)
        hops = fewest_hops(network, ends)
        _refuse_the_impossible(
            setup, forwarding.split == BY_FLOW, len(ends), int(hops.max(initial=0))
        )
        super().__init__(setup, forwarding)
        for field in UNKNOWN:
            self.tally[field] = np.nan

        size, arcs = network.size, network.arcs
        changes = np.array(change_times(setup.overrides, setup.duration))
        jolts = np.unique([-math.inf, *changes, *(changes + setup.detection)])
        steps = [setup.steady.times(setup.duration)]
        steps += [traffic.swing.times(setup.duration)] if traffic.swing else []
        turns = np.unique(np.concatenate([[0, setup.warmup, math.inf], jolts[1:], *steps]))
        coarseness = min(max(len(ends) * arcs / FINE_ENTRIES, 1), 20)
        ports = np.zeros(arcs, PORT)
        ports["size"], ports["admitted"] = traffic.mean_bits(0, setup.duration), 1
        self.state = state = State(
            first=network.first,
            target=network.target.astype(np.int64),
            reverse=network.reverse.astype(np.int64),
            links=self.links,
            known=self.known,
            routes=self.routes,
            originated=self.originated,
            control_bits=self.control_bits,
            senders=Senders.of(traffic),
            offering=np.zeros((size, size)),
            ends=ends,
            rows=np.searchsorted(ends, np.arange(size)),
            fewest_hops=hops,
            farthest=np.argsort(-hops, axis=1, kind="stable"),
            fresh=np.zeros((len(ends), size, MAKEUP)),
            cargo=np.zeros((2, len(ends), arcs, PARCEL)),
            laden=np.zeros((2, len(ends), arcs), bool),
            steady_routes=np.zeros((len(ends), arcs)),
            parcel=np.zeros(PARCEL),
            order=np.zeros(size, np.int64),
            feeds=np.zeros(arcs, bool),
            feeders=np.zeros(size, np.int64),
            pending=np.zeros(size),
            waiting=np.zeros((size + arcs, PARCEL)),
            step=np.zeros(1, STEP),
            turns=turns,
            jolts=jolts[jolts.searchsorted(turns, "right") - 1],
            ports=ports,
            offered=np.zeros((arcs, MAKEUP)),
            born_at=np.zeros(size),
            fates=np.zeros((FATES, PARCEL)),
            last_fates=np.zeros((FATES, PARCEL)),
            meters=Ledger.over(self.meters),
            tally=Ledger.over(self.tally),
            messages=np.zeros(MAX_MESSAGES, MESSAGE),
            pool=np.zeros(1, POOL),
            lanes=np.zeros((arcs, 2), LANE),
            chance=stream(setup.seed, Stream.LOSS),
            longest_step=min(0.01 * coarseness, setup.duration / 20),
            tolerance=min(2e-4 * coarseness**2, 0.04),
            warmup=setup.warmup,
            buffer_packets=setup.buffer.packets,
            buffer_seconds=setup.buffer.seconds,
            buffer_bits=setup.buffer.bits,
            hop_limit=setup.hop_limit,
            u_turns=forwarding.u_turns,
        )
        self.advance = state.bind(stepping.advance)
        self.send = state.bind(messages.send)
        self.collect = state.bind(messages.collect)
        self._lose_cargo = state.bind(stepping.lose_cargo)

    def change(self, arc: int, link: np.void, now: float) -> None:
        state = self.state
        if self.links["up"][arc] and not link["up"]:
            self._lose_cargo(arc, now)
            self.advance(now)
            sent = state.messages[: state.pool["used"][0] + 1]
            sent["arc"][(sent["arc"] == arc) & (sent["due"] > now)] = DESTROYED
            state.lanes[arc] = 0
        super().change(arc, link, now)

    def pairs(self) -> np.ndarray:
        return np.zeros(0, PAIR)

    def due(self, ticket: int) -> float:
        return float(self.state.messages["due"][ticket])

    def check(self) -> None:
        if self.state.pool["exhausted"][0]:
            raise InputError(
                f"more than {MAX_MESSAGES:,} control messages are on their way at once; send fewer"
            )

    def in_flight(self) -> float:
        tally = self.tally[1]
        return max(float(tally["sent"] - tally["delivered"] - tally["dropped"].sum()), 0.0)


def _refuse_the_impossible(setup: Setup, per_flow: bool, destinations: int, hops: int) -> None:
    for asked, what in (
        (per_flow, 'split = "flow"'),
        (setup.router_buffer < math.inf, "network.router_buffer"),
        (setup.ttl < math.inf, "network.ttl"),
        (setup.traffic.sources["window"].any(), "a source's `window`"),
        (setup.hop_limit < hops, f"a network.hop_limit below the {hops} hops between some routers"),
    ):
        if asked:
            raise InputError(
                f"the fluid engine cannot honour {what}; "
                'leave it out, or set network.engine = "packet"'
            )
    if destinations * setup.network.arcs > MAX_ENTRIES:
        raise InputError(
            f"{destinations:,} destinations × {setup.network.arcs:,} arcs pass the fluid engine's "
            f"limit of {MAX_ENTRIES:,}; give the traffic fewer `targets`"
        )
