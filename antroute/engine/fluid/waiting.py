"""How long the traffic that now leaves a long queue has really waited.

A short wait is charged to traffic as it joins a queue. A long one cannot be known then, as the
capacity may change. So each queue remembers when its contents came, first in and first out.
"""

from antroute.engine.fluid.state import State
from antroute.jit import inline

GRAIN = 8  # a batch covers about this fraction of the queue's age


@inline
def short_wait(state: State) -> float:
    """The longest wait that is charged in advance."""
    return 2 * state.usual_step


@inline
def note_waiting(state: State, arc: int, admitted: float, now: float) -> None:
    """Take in the bits admitted since the last note, and set the port's `late`."""
    port, line = state.ports[arc], state.lines[arc]
    bits, until, last = line["bits"], line["until"], line["batches"] - 1
    if port["wait"] <= short_wait(state) or port["queued"] <= 0:
        line["since"], line["batches"], port["late"] = now - port["wait"], 1, 0.0
        bits[0], until[0] = port["queued"], now
        return
    began = until[last - 1] if last else line["since"]
    if until[last] - began >= (now - line["since"]) / GRAIN and last + 1 < len(bits):
        last += 1
        bits[last] = 0.0
    bits[last], until[last] = bits[last] + admitted, now

    gone, first = -port["queued"], 0
    for batch in range(last + 1):
        gone += bits[batch]
    while first < last and gone >= bits[first]:
        gone, line["since"], first = gone - bits[first], until[first], first + 1
    if bits[first] > 0:
        line["since"] += (until[first] - line["since"]) * max(gone, 0.0) / bits[first]
    bits[first] -= gone
    for batch in range(first, last + 1):
        bits[batch - first], until[batch - first] = bits[batch], until[batch]
    line["batches"] = last + 1 - first
    sending = port["size"] / state.links[arc]["capacity"]
    port["late"] = max(now - line["since"] - short_wait(state), 0.0) + sending
