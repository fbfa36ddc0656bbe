"""About how much memory one run takes, so that one which cannot fit is refused at once."""

from collections.abc import Iterable

from antroute.errors import InputError
from antroute.execution.executor import usable_memory
from antroute.network.model import Network

# Bytes for each router and arc, by a protocol's package. Subclasses take as much.
ENTRY_BYTES = {"trail": 100, "gallager": 75, "antnet": 50}
LEAST_ENTRY_BYTES = 28
PAIR_BYTES = 120  # for each pair with traffic, in each matrix
SLOW_TO_FILL = 8e9  # bytes, which take about a minute to set up


def run_bytes(network: Network, protocols: Iterable[type], pairs: int, *, fluid: bool) -> float:
    """For the largest of these protocols. A router's own rows count as two more arcs."""
    homes = {
        part for own in protocols for base in own.__mro__ for part in base.__module__.split(".")
    }
    each = max(ENTRY_BYTES.get(home, LEAST_ENTRY_BYTES) for home in homes)
    entries = network.size * (network.arcs + 2 * network.size)
    return each * entries + PAIR_BYTES * pairs + fluid * min(150 * entries, 3.5e9)


def check_fit(needed: float) -> None:
    if needed > (usable := usable_memory()):
        raise InputError(
            f"one run needs about {needed / 1e9:.0f} GB of memory, and this computer can spare "
            f"{usable / 1e9:.0f} GB; use fewer routers, links or matrices, or a leaner protocol"
        )
