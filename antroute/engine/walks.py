"""An ant's walk, written once as a generator, and run either compiled or hop by hop in SimPy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from antroute.engine.router import Process, Protocol, Router
from antroute.jit import inline
from antroute.native import address_of, resumption_of
from antroute.record import Record, Records, compiled
from antroute.rules import compiled_for, interpreted
from antroute.streams import stream

Step = tuple[int, float, float, bool]
Steps = Iterator[Step]


@dataclass(frozen=True, eq=False)
class World(Record):
    """An ant may use the table of the router where it is, and the links that leave it."""

    tables: Records  # each router's `protocol.table`
    first: np.ndarray
    target: np.ndarray
    reverse: np.ndarray
    clock: np.ndarray  # holds the time
    chance: np.ndarray  # a random stream

    @classmethod
    def of(cls, router: Router) -> "World":
        network, env = router.plan.network, router.env
        tables = Records(each.protocol.table for each in env.routers)
        first, target = network.first.astype(np.int64), network.target.astype(np.int64)
        chance = stream(router.random.getrandbits(64))
        return cls(tables, first, target, network.reverse.astype(np.int64), env.walk_time, chance)


@inline
def cross(
    world: World, router: int, port: int, size: float, priority: bool, processing: float
) -> Step:
    """Yield this to cross a link, as with `Port.send`. A walk that is lost goes no further."""
    if not 0 <= port < world.first[router + 1] - world.first[router]:
        raise IndexError("an ant chose a port that its router does not have")
    return world.first[router] + port, 8.0 * size, processing, priority


@inline
def call_on(router: int) -> Step:
    """Yield this to have the router's `protocol.called()` run, in Python, before going on."""
    return ~router, 0.0, 0.0, False


@inline
def beyond(world: World, router: int, port: int) -> tuple[int, int]:
    """The router at the far end of a port's link, and its own port on that link."""
    arc = world.first[router] + port
    neighbour = world.target[arc]
    return neighbour, world.reverse[arc] - world.first[neighbour]


class Walk:
    """A generator kernel as a protocol's method: `ant = Walk(walk, new_kit)`.

    `self.ant(aim, mode)` then gives a process for `router.launch`, which runs
    `walk(kit, router, aim, mode)`. A kit is the record that an ant carries; `new_kit(world,
    protocol)` makes one, and it is used again by later ants. `rules` are as for `KernelMethod`.

    The process waits for one event, the end of the compiled walk. If a subclass has overridden a
    rule in plain Python, the walk runs as plain Python too, and each hop is an event.
    With `process=False`, a call sends the walker off at once, like a message that is posted.
    """

    def __init__(
        self,
        function: Any,
        new_kit: Callable[[World, Any], Record],
        rules: Sequence[str] = (),
        process: bool = True,
    ) -> None:
        self._function, self._new_kit, self._rules = function, new_kit, rules
        self._process, self.__doc__ = process, function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, protocol: Any, owner: type) -> Any:
        if protocol is None:
            return self
        router = protocol.router
        start = partial(router.plan.once(self, partial(self._starter, protocol)), router.index)
        if getattr(owner, self._name) is self:
            vars(protocol)[self._name] = start
        return start

    def _starter(self, protocol: Protocol) -> Callable[[int, int, int], Any]:
        router, env = protocol.router, protocol.env
        world = router.plan.once("world", partial(World.of, router))
        new_kit = partial(self._new_kit, world, protocol)
        if kernel := compiled_for(type(protocol), self._function, self._rules):
            overload = compiled(kernel, new_kit())
            kind = env.gather().add_kind(address_of(overload), *resumption_of(overload), new_kit)
            return partial(env.trip if self._process else env.errand, kind)
        owners = {id(each.protocol.table): each.protocol for each in env.routers}
        walk = interpreted(self._function, self._rules, owners)
        kits: list[Record] = []

        def hop_by_hop(router: int, aim: int, mode: int) -> Process:
            kit, env.walk_time[0] = kits.pop() if kits else new_kit(), env.now
            for arc, bits, processing, priority in walk(kit, router, aim, mode):
                if arc < 0:
                    env.routers[~arc].protocol.called()
                elif not (yield env.hop(arc, bits, priority, processing)):
                    break
                env.walk_time[0] = env.now
            kits.append(kit)

        return hop_by_hop if self._process else lambda *given: env.process(hop_by_hop(*given))
