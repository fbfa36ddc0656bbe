"""The fluid plane as the control plane sees it."""

import math
from typing import Any

import numpy as np

from antroute.engine.fluid import messages, stepping
from antroute.engine.fluid.pairs import pair_rows
from antroute.engine.fluid.parcels import MAKEUP, empty_parcels
from antroute.engine.fluid.state import (
    DESTROYED,
    FATES,
    LANE,
    LINE,
    MESSAGE,
    PORT,
    STEP,
    Ledger,
    State,
)
from antroute.engine.forwarding import BY_FLOW, Forwarding
from antroute.engine.plane import Plane
from antroute.engine.pool import POOL
from antroute.engine.senders import Senders
from antroute.engine.setup import Setup, Stream
from antroute.engine.ways import Ways
from antroute.errors import InputError
from antroute.network.paths import fewest_hops
from antroute.streams import stream

MAX_ENTRIES = 20_000_000  # destinations × arcs, at some 150 bytes each
FINE_ENTRIES = 65_000  # beyond this, steps grow longer and less exact, up to tenfold
MAX_MESSAGES = 2**22  # in flight at once
UNKNOWN = "direct_hops", "looped", "reordered"  # these belong to single packets


class FluidPlane(Plane):
    def __init__(self, setup: Setup, forwarding: Forwarding) -> None:
        super().__init__(setup, forwarding)
        for field in UNKNOWN:
            self.tally[field] = np.nan
        network = setup.network
        size, arcs, by_row = network.size, network.arcs, self._by_row(setup)
        coarseness = min(max(len(by_row["ends"]) * arcs / FINE_ENTRIES, 1), 20)
        ports, lines, step = np.zeros(arcs, PORT), np.zeros(arcs, LINE), np.zeros(1, STEP)
        ports["size"], ports["admitted"] = round(setup.traffic.mean_bits(0, setup.duration), 6), 1
        lines["batches"], step["jolted"] = 1, -math.inf
        self.state = state = State(
            first=network.first,
            target=network.target.astype(np.int64),
            reverse=network.reverse.astype(np.int64),
            links=self.links,
            known=self.known,
            routes=self.routes,
            originated=self.originated,
            originated_before=np.zeros((size, size)),
            control_bits=self.control_bits,
            senders=Senders.of(setup.traffic),
            offering=np.zeros((size, size)),
            **by_row,
            ways=Ways.over(network, forwarding.u_turns),
            waiting=empty_parcels(size + arcs),
            prospects=np.zeros((size + arcs, 2)),
            held=empty_parcels(arcs),
            step=step,
            turns=_turns(setup),
            ports=ports,
            lines=lines,
            offered=empty_parcels(arcs),
            born_at=np.zeros(size),
            fates=empty_parcels(FATES),
            meters=Ledger.over(self.meters),
            tally=Ledger.over(self.tally),
            dropped=Ledger.over(self.dropped),
            messages=np.zeros(MAX_MESSAGES, MESSAGE),
            pool=np.zeros(1, POOL),
            lanes=np.zeros((arcs, 2), LANE),
            chance=stream(setup.seed, Stream.LOSS),
            usual_step=min(0.01 * coarseness, setup.duration / 20),
            tolerance=min(2e-4 * coarseness**2, 0.04),
            warmup=setup.warmup,
            buffer_packets=setup.buffer.packets,
            buffer_seconds=setup.buffer.seconds,
            buffer_bits=setup.buffer.bits,
            hop_limit=setup.hop_limit,
        )
        self.advance = state.bind(stepping.advance)
        self.send = state.bind(messages.send)
        self.collect = state.bind(messages.collect)
        self._interrupt = state.bind(stepping.interrupt)
        self._lose_cargo = state.bind(stepping.lose_cargo)

    def extend(self, setup: Setup, now: float) -> None:
        if setup.traffic is not self.setup.traffic:
            state, by_row = self.state, self._by_row(setup)
            self._interrupt(now, False)
            old_rows = np.searchsorted(by_row["ends"], state.ends)
            for name in "cargo", "carriers", "items":
                by_row[name][:, old_rows] = getattr(state, name)
            by_row["pair_totals"][old_rows] = state.pair_totals
            by_row["end_totals"][old_rows] = state.end_totals
            state.update(**by_row, senders=Senders.of(setup.traffic), turns=_turns(setup))
            state.step["turn"] = np.searchsorted(state.turns, now)
        super().extend(setup, now)

    def _change(self, arc: int, link: np.void, now: float) -> None:
        state, old = self.state, self.links[arc].copy()
        failing = old["up"] and not link["up"]
        harmful = failing or link["loss"] > old["loss"] or link["capacity"] < old["capacity"] / 2
        self._interrupt(now, bool(harmful and state.ports["rate"][arc] > 0))
        if failing:
            self._lose_cargo(arc, now)
            self.advance(now)
            sent = state.messages[: state.pool["used"][0] + 1]
            sent["arc"][(sent["arc"] == arc) & (sent["due"] > now)] = DESTROYED
            state.lanes[arc] = 0
        elif link["capacity"] != old["capacity"]:  # what is queued now takes another time to send
            until = (
                now
                + max(self.meters["busy_until"][arc] - now, 0) * old["capacity"] / link["capacity"]
            )
            self.meters["busy_until"][arc] = state.meters.at_start["busy_until"][arc] = until
            state.lanes["sent"][arc] = np.minimum(state.lanes["sent"][arc], until)
            state.lanes["due"][arc] = np.minimum(state.lanes["due"][arc], until + link["delay"])
        self.links[arc] = link

    def notice(self, arcs: np.ndarray, links: np.ndarray, now: float) -> None:
        if (~self.links["up"][arcs] & self.known["up"][arcs]).any():
            self._interrupt(now, bool(self.state.ports["rate"][arcs].any()))
        super().notice(arcs, links, now)

    def queued(self, now: float) -> np.ndarray:
        ports, step = self.state.ports, self.state.step[0]
        return ports["occupied"] + ports["present"] * (now - step["start"])

    def pairs(self, now: float) -> np.ndarray:
        return pair_rows(self.state, now, float(self.tally[1]["delay"]))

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

    def _by_row(self, setup: Setup) -> dict[str, Any]:
        """Empty arrays for the fields that have a row for each destination with traffic."""
        size, arcs = setup.network.size, setup.network.arcs
        ends = np.unique(setup.traffic.flows["target"]).astype(np.int64)
        hops, rows = fewest_hops(setup.network, ends), len(ends)
        _refuse_the_impossible(
            setup, self.forwarding.split == BY_FLOW, rows, int(hops.max(initial=0))
        )
        return {
            "ends": ends,
            "rows": np.searchsorted(ends, np.arange(size)),
            "fewest_hops": hops,
            "fresh": np.zeros((rows, size, MAKEUP)),
            "cargo": empty_parcels(2, rows, arcs),
            "carriers": np.zeros((2, rows, arcs), np.uint32),
            "items": np.zeros((2, rows), np.uint32),
            "solved_routes": np.zeros((rows, arcs)),
            "passing": np.zeros((rows, size)),
            "outlook": np.zeros((rows, size, 2)),
            "pair_totals": np.zeros((rows, size, 4)),
            "end_fates": np.zeros((rows, 3)),
            "end_totals": np.zeros((rows, 3)),
        }


def _turns(setup: Setup) -> np.ndarray:
    return np.unique([setup.warmup, *setup.steps, math.inf])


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
