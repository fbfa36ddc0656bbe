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
def lateness(state: State, arc: int, capacity: float, leaving: float) -> float:
    """The mean wait that was not charged, of what is on an arc's wire or leaves its queue now."""
    port, line, short = state.ports[arc], state.lines[arc], short_wait(state)
    on_wire = max(port["held"] - port["queued"], 0.0)
    rate = capacity * (port["busy"] if port["wait"] > short else 1.0)
    sending = port["size"] / state.links[arc]["capacity"]
    owed, left = on_wire * port["late_on_wire"], leaving
    time, began = state.step[0]["start"], line["since"]
    for batch in range(line["batches"]):
        held, until = line["bits"][batch], line["until"][batch]
        bits = min(held, left)
        if bits > 0:
            age = time + bits / rate / 2 - (began + (until - began) * bits / held / 2)
            owed += bits * (age - short + sending) * (age > short)
            time, left = time + bits / rate, left - bits
        began = until
    owed += left * (port["wait"] - short + sending) * (port["wait"] > short)  # new in this step
    return owed / max(on_wire + leaving, 1e-300)


@inline
def note_waiting(state: State, arc: int, admitted: float, now: float) -> None:
    """Take in the bits admitted since the last note, and let go of those that have left."""
    line, left = state.lines[arc], state.ports[arc]["queued"]
    bits, until, last = line["bits"], line["until"], line["batches"] - 1
    began = until[last - 1] if last else line["since"]
    if until[last] - began >= (now - line["since"]) / GRAIN and last + 1 < len(bits):
        last += 1
        bits[last] = 0.0
    bits[last], until[last] = bits[last] + admitted, now

    first = last
    while first and left > bits[first]:
        first, left = first - 1, left - bits[first]
    began = until[first - 1] if first else line["since"]
    line["since"] = until[first] - (until[first] - began) * min(left / max(bits[first], 1e-300), 1)
    bits[first], line["batches"] = left, last + 1 - first
    for batch in range(first, last + 1):
        bits[batch - first], until[batch - first] = bits[batch], until[batch]
