"""The AntNet paper's Daemon: it sees every queue at once, and sends no messages."""

from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.engine.controller import Controller
from antroute.engine.router import Port, Process
from antroute.jit import inline, no_alloc
from antroute.record import Record
from antroute.settings import Period, Seconds, Share, Timer


class Oracle(Controller):
    class Options(Controller.Options):
        interval: Timer = 0.005
        observation_delay: Seconds = 0.0
        installation_delay: Seconds = 0.0
        memory: Period = 0.1  # the time constant of each queue's exponential mean
        mean_weight: Share = 0.4  # that mean's weight beside the present queue

    flickers = True

    def start(self) -> None:
        plane, plan, options = self.env.plane, self.plan, self.options
        # With no delays it works on the routers' own tables, which spares a copy at every look.
        self._instant = not (options.observation_delay or options.installation_delay)
        self._routes = plane.routes if self._instant else plane.routes.copy()
        network = plan.network
        view = View(
            first=network.first,
            target=network.target,
            links=plane.links,
            known=plane.known,
            meters=plane.meters,
            routes=self._routes,
            mean_wait=np.zeros(network.arcs),
            costs=np.zeros(network.arcs),
            distance=np.zeros((network.size, network.size)),
            chosen=np.full((network.size, network.size), -1),
            choice=np.zeros(network.size, np.int64),
            improved=np.zeros(network.size, np.int64),
            last=np.zeros(1),
            packet_bits=plan.packet_bits,
            memory=options.memory,
            mean_weight=options.mean_weight,
        )
        self._steer = view.bind(steer)
        self._steer(0.0)
        first = self._routes if self._instant else self._routes.copy()
        for router in self.routers:
            router.protocol.install(first[:, router.arcs])
        self.env.process(self.keep_time())

    def react(self) -> None:
        self._steer(self.env.now)
        if not self._instant:
            self.env.process(self._install_later(self._routes.copy()))

    def link_changed(self, port: Port) -> None:
        self.react()

    def _install_later(self, routes: np.ndarray) -> Process:
        yield self.env.timeout(self.options.observation_delay + self.options.installation_delay)
        self.install(routes)


@dataclass(frozen=True, eq=False)
class View(Record):
    first: np.ndarray
    target: np.ndarray
    links: np.ndarray
    known: np.ndarray
    meters: np.ndarray
    routes: np.ndarray
    mean_wait: np.ndarray  # by arc
    costs: np.ndarray
    distance: np.ndarray  # by router and destination
    chosen: np.ndarray  # likewise: the arc in use, or -1
    choice: np.ndarray  # scratch, by destination
    improved: np.ndarray  # by router, the last sweep in which a distance fell
    last: np.ndarray  # the time of the latest look
    packet_bits: float
    memory: float
    mean_weight: float


@no_alloc
def steer(view: View, now: float) -> None:
    """Put every router on the quickest path to every destination, given all the queues."""
    if _update_costs(view, now):
        _find_distances(view)
        for router in range(len(view.distance)):
            _set_routes(view, router)


@inline
def _update_costs(view: View, now: float) -> bool:
    kept, changed = pheromone.retention(1 / view.memory, now - view.last[0]), False
    view.last[0] = now
    for arc in range(len(view.costs)):
        link, wait = view.known[arc], max(view.meters[arc]["busy_until"] - now, 0.0)
        view.mean_wait[arc] = pheromone.faded(view.mean_wait[arc], kept, wait)
        wait += view.mean_weight * (view.mean_wait[arc] - wait)
        cost = link["delay"] + view.packet_bits / link["capacity"] + wait
        cost = cost if link["up"] and view.links[arc]["loss"] < 1 else np.inf
        changed |= cost != view.costs[arc]
        view.costs[arc] = cost
    return changed


@inline
def _find_distances(view: View) -> None:
    """Bellman and Ford's sweeps, to and fro. All destinations at once suits vector instructions."""
    size = len(view.distance)
    for router in range(size):
        for destination in range(size):
            view.distance[router, destination] = np.inf
        view.distance[router, router] = view.improved[router] = 0
    sweep, settled = 0, False
    while not settled:
        sweep, settled = sweep + 1, True
        for step in range(size):
            router = step if sweep & 1 else size - 1 - step
            for arc in range(view.first[router], view.first[router + 1]):
                onward = view.target[arc]
                if view.improved[onward] >= sweep - 1 and _relax(
                    view.distance[router], view.distance[onward], view.costs[arc]
                ):
                    view.improved[router], settled = sweep, False


@inline
def _relax(own: np.ndarray, onward: np.ndarray, cost: float) -> bool:
    fell = 0
    for destination in range(len(own)):
        through = onward[destination] + cost
        fell += through < own[destination]
        own[destination] = through if through < own[destination] else own[destination]
    return fell > 0


@inline
def _set_routes(view: View, router: int) -> None:
    own, choice, chosen = view.distance[router], view.choice, view.chosen[router]
    for destination in range(len(own)):
        choice[destination] = -1
    for arc in range(view.first[router], view.first[router + 1]):
        onward, cost = view.distance[view.target[arc]], view.costs[arc]
        for destination in range(len(own)):
            through = onward[destination] + cost
            shortest = (through == own[destination]) & (through < np.inf)
            choice[destination] = arc if shortest else choice[destination]
    for destination in range(len(own)):
        if choice[destination] != chosen[destination]:
            if chosen[destination] >= 0:
                view.routes[destination, chosen[destination]] = 0
            if choice[destination] >= 0:
                view.routes[destination, choice[destination]] = 1
            chosen[destination] = choice[destination]
