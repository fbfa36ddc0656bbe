"""A router's table at time 0."""

from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.engine.router import Router
from antroute.network import paths
from antroute.protocols.signalling import Budget
from antroute.protocols.trail.pace import MEANS, Watch
from antroute.protocols.trail.ports import LEAST_ROOM, PORT, Gauge
from antroute.protocols.trail.table import (
    COST,
    FASTEST,
    HOPS,
    LENGTH,
    ROOM,
    ROUTER_STATE,
    ROW,
    ROW_STATE,
    TrailTable,
)


def first_table(router: Router, options: Any, pace: Budget, stirred: np.ndarray) -> TrailTable:
    """The trails begin as OSPF's routes or, from a cold start, only toward the neighbours."""
    plan, shape = router.plan, router.routes.shape
    neighbours = plan.network.target[router.arcs]
    trails, beyond = np.zeros(shape), np.zeros((*shape, ROW))
    beyond[..., [COST, HOPS]] = np.inf
    beyond[..., ROOM] = LEAST_ROOM / 2 * plan.network.capacity.min()
    if options.start == "shortest":
        trails[:] = plan.routes("auto")[:, router.arcs]
        beyond[..., COST] = plan.once("first trips", lambda: _trips(plan))[:, neighbours]
        beyond[..., HOPS] = plan.distances("hops")[:, neighbours]
        beyond[..., LENGTH] = np.minimum(beyond[..., HOPS], plan.hop_limit)
    for field in COST, HOPS:
        beyond[neighbours, np.arange(len(neighbours)), field] = 0
    ports, rows = np.zeros(len(neighbours), PORT), np.zeros(len(trails), ROW_STATE)
    ports["cost"], rows["fewest"], rows["haste"] = np.inf, np.inf, FASTEST / pace.tick
    times = plan.costs("time")
    gauge = Gauge(
        ports=ports,
        hearing=pace.first_hearing(router),
        links=router.links,
        meters=router.meters,
        packet_bits=plan.packet_bits,
        trip=max(pace.typical_trip, times.max(initial=0, where=times < np.inf) / 2),
        tick=pace.tick,
        **_chosen(options, "ceiling smoothing queue_weight marginal"),
    )
    return TrailTable(
        gauge=gauge,
        state=np.array([(0.0, -np.inf, -np.inf, 0.0)], ROUTER_STATE),
        watch=Watch(router.originated, np.zeros(1, MEANS), np.zeros(len(neighbours))),
        rows=rows,
        trails=trails,
        deposits=np.zeros(shape),
        trend=np.zeros(shape),
        beyond=beyond,
        fresh=np.zeros(shape, bool),
        told=np.full(shape, -1.0),
        scouts_sent=np.zeros(len(neighbours), np.int64),
        routes=router.routes,
        destinations=plan.once("destinations", lambda: np.arange(len(trails))),
        elapsed=plan.once("elapsed", lambda: np.zeros(len(trails))),
        stirred=stirred,
        home=router.index,
        hop_limit=min(plan.hop_limit, len(trails) - 1),
        **_chosen(options, "evaporation adaptive bias beta max_shift cutoff greed"),
    )


def _chosen(options: Any, names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names.split()}


def _trips(plan: Plan) -> np.ndarray:
    """By destination and router, the time along the quickest of OSPF's paths.

    It is what those paths lengthen by when a trace of each link's time is added to its metric.
    """
    metric, times = plan.costs("auto"), plan.costs("time")
    trace = 1e-4 * metric.min(initial=1) / times.sum(initial=1e-9, where=times < np.inf)
    longer = paths.distances(plan.network, metric + trace * times)
    return np.subtract(longer, plan.distances("auto"), out=longer, where=longer < np.inf) / trace
