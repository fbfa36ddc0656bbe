"""An ant that assigns variables one by one, while arc consistency strikes out hopeless values."""

import heapq

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.pheromone import attraction
from antroute.solver.ant import Ant, decide
from antroute.solver.problems.csp.model import BITS, UNASSIGNED, Network

_UNLISTED, _LAST = -2, -1  # in `touched`: a list of sets, each naming the next, that starts at [-1]


@kernel
def assign(ant: Ant, net: Network, root: np.ndarray, propagation: bool) -> np.ndarray:
    """A position in its domain for each variable, as far as the ant got from the sets `root`."""
    live, before, columns = root.copy(), root.copy(), len(ant.trails) // net.variables
    values = np.full(net.variables, UNASSIGNED)
    queue, touched = _queues(net)
    components, weights = np.empty(columns, np.int64), np.empty(columns)
    pressure = 1.0 + net.starts[1:] - net.starts[:-1]
    # The next variable is the first with the fewest values for the pressure of its constraints.
    freedom = [(_count(net, live, each) - 1) / pressure[each] for each in range(net.variables)]
    heap = [(freedom[each], each) for each in range(net.variables)]
    heapq.heapify(heap)
    while heap:
        listed, variable = heapq.heappop(heap)
        if listed != freedom[variable] or values[variable] != UNASSIGNED:
            continue
        _touch(touched, variable)
        if not propagation:
            _look_back(net, live, values, variable)
        while values[variable] == UNASSIGNED:
            count = _weigh(ant, net, live, variable, components, weights)
            if count == 0:
                return values
            at = max(decide(ant, components[:count], weights[:count]), 0) if count > 1 else 0
            value = components[at] - variable * columns
            _fix(net, live, variable, value)
            if not propagation or count == 1 or propagate(net, live, variable, queue, touched):
                values[variable] = value
            else:
                _copy(net, touched, before, live)
                live[net.words[variable] + value // BITS] ^= 1 << value % BITS
                if not propagate(net, live, variable, queue, touched):
                    return values
            _copy(net, touched, live, before)
        for link in range(net.starts[variable], net.starts[variable + 1]):
            # Propagation makes the most of open neighbours, and looking back of assigned ones.
            pressure[net.links[link, 1]] += -1 if propagation else net.variables
            _touch(touched, net.links[link, 1])
            if not propagation and net.links[link, 1] >= net.variables:
                _narrow_far(net, live, link)
        while touched[-1] != _LAST:
            each = touched[-1]
            touched[-1], touched[each] = touched[each], _UNLISTED
            if each < net.variables and values[each] == UNASSIGNED:
                freedom[each] = (_count(net, live, each) - 1) / pressure[each]
                heapq.heappush(heap, (freedom[each], each))
    return values


@kernel
def settle(net: Network, live: np.ndarray) -> bool:
    """Make every link consistent. False proves that there is no solution."""
    queue, touched = _queues(net)
    each = 0
    while each < len(net.sizes) and propagate(net, live, each, queue, touched):
        each += 1
    return each == len(net.sizes)


@kernel
def _queues(net: Network) -> tuple[np.ndarray, np.ndarray]:
    """The working space of `propagate`."""
    touched = np.full(len(net.sizes) + 1, _UNLISTED)
    touched[-1] = _LAST
    return np.zeros((2, len(net.sizes)), np.int64), touched


@no_alloc
def propagate(
    net: Network, live: np.ndarray, changed: int, queue: np.ndarray, touched: np.ndarray
) -> bool:
    """Strike out values without support, starting from one set. False if any set is emptied."""
    ring, queued = queue[0], queue[1]
    ring[0], head, waiting, alive = changed, 0, 1, True
    while waiting > 0:
        source = ring[head]
        head, waiting, queued[source] = (head + 1) % len(ring), waiting - 1, 0
        for link in range(net.starts[source], net.starts[source + 1]):
            if not alive:
                break
            outward = source < net.variables
            target = net.links[link, 1 if outward else 0]
            if _narrow_far(net, live, link) if outward else _narrow_near(net, live, link):
                alive = _count(net, live, target) > 0
                _touch(touched, target)
                if not queued[target]:
                    ring[(head + waiting) % len(ring)] = target
                    waiting, queued[target] = waiting + 1, 1
    return alive


@inline
def _narrow_far(net: Network, live: np.ndarray, link: int) -> bool:
    """Keep in the far set what the variable's values support. Returns whether it changed."""
    near, far, table = net.links[link, 0], net.links[link, 1], net.links[link, 2]
    changed = False
    for word in range(net.words[far], net.words[far + 1]):
        unsupported = live[word]
        for own in range(net.words[near], net.words[near + 1]):
            bits, first = live[own], table + BITS * (own - net.words[near])
            while bits and unsupported:
                unsupported &= ~net.supports[first + _ones((bits & -bits) - 1)]
                bits &= bits - 1
        live[word] ^= unsupported
        changed |= unsupported != 0
        table += net.sizes[near]
    return changed


@no_alloc
def _narrow_near(net: Network, live: np.ndarray, link: int) -> bool:
    """Keep the variable's values that the far set supports. Returns whether any went."""
    near, changed = net.links[link, 0], False
    for value in range(net.sizes[near]):
        if _has(net, live, near, value) and _support(net, live, link, value) == 0:
            live[net.words[near] + value // BITS] ^= 1 << value % BITS
            changed = True
    return changed


@no_alloc
def _look_back(net: Network, live: np.ndarray, values: np.ndarray, variable: int) -> None:
    """Strike out only this variable's values that clash with what is assigned."""
    for link in range(net.starts[variable], net.starts[variable + 1]):
        far = net.links[link, 1]
        if far >= net.variables or values[far] != UNASSIGNED:
            _narrow_near(net, live, link)


@inline
def _touch(touched: np.ndarray, each: int) -> None:
    if touched[each] == _UNLISTED:
        touched[each], touched[-1] = touched[-1], each


@no_alloc
def _weigh(
    ant: Ant,
    net: Network,
    live: np.ndarray,
    variable: int,
    components: np.ndarray,
    weights: np.ndarray,
) -> int:
    """List a variable's values. The heuristic is the product of the choices left to neighbours."""
    count, first = 0, variable * len(components)
    for value in range(net.sizes[variable]):
        if _has(net, live, variable, value):
            components[count], weights[count] = first + value, 1.0
            count += 1
    if count < 2:
        return count
    for link in range(net.starts[variable], net.starts[variable + 1]):
        most = 1e-300
        for at in range(count):
            weights[at] *= _support(net, live, link, components[at] - first)
            most = max(most, weights[at])
        for at in range(count):
            weights[at] /= most
    for at in range(count):
        weights[at] = attraction(ant.trails[components[at]], weights[at], ant.alpha, ant.beta)
    return count


@inline
def _support(net: Network, live: np.ndarray, link: int, value: int) -> int:
    """How many of the far set's values go with this one."""
    far, at, total = net.links[link, 1], net.links[link, 2] + value, 0
    for word in range(net.words[far], net.words[far + 1]):
        total += _ones(live[word] & net.supports[at])
        at += net.sizes[net.links[link, 0]]
    return total


@inline
def _fix(net: Network, live: np.ndarray, variable: int, value: int) -> None:
    for word in range(net.words[variable], net.words[variable + 1]):
        live[word] = 0
    live[net.words[variable] + value // BITS] = 1 << value % BITS


@inline
def _has(net: Network, live: np.ndarray, variable: int, value: int) -> bool:
    return live[net.words[variable] + value // BITS] >> value % BITS & 1 == 1


@inline
def _count(net: Network, live: np.ndarray, each: int) -> int:
    total = 0
    for word in range(net.words[each], net.words[each + 1]):
        total += _ones(live[word])
    return total


@inline
def _ones(bits: int) -> int:
    count = 0
    while bits:  # compiles to one instruction
        bits &= bits - 1
        count += 1
    return count


@inline
def _copy(net: Network, touched: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Copy the sets that are listed in `touched`."""
    each = touched[-1]
    while each != _LAST:
        for word in range(net.words[each], net.words[each + 1]):
            target[word] = source[word]
        each = touched[each]
