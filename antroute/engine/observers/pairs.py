"""What became of the traffic between each pair of routers."""

import numpy as np

from antroute.engine.plane import PAIR

MOST_PAIRS = 250_000  # with more, the lightest are summed into one row
OTHERS = -1  # the source and target of that row


def by_pair(parts: np.ndarray, routers: int) -> np.ndarray:
    """A plane's `PAIR` rows, with one for each pair that sent anything."""
    parts = parts[parts["sent"] > 0]
    keys, owner = np.unique(
        parts["source"].astype(np.int64) * routers + parts["target"], return_inverse=True
    )
    sources, targets = np.divmod(keys, routers)
    if len(keys) > MOST_PAIRS:
        kept = np.sort(np.argsort(-np.bincount(owner, parts["bits"]), kind="stable")[:MOST_PAIRS])
        place = np.full(len(keys), MOST_PAIRS)
        place[kept] = np.arange(MOST_PAIRS)
        owner = place[owner]
        sources, targets = np.append(sources[kept], OTHERS), np.append(targets[kept], OTHERS)
    pairs = np.zeros(len(sources), PAIR)
    pairs["source"], pairs["target"] = sources, targets
    for total in (PAIR.names or ())[2:]:
        pairs[total] = np.bincount(owner, parts[total], len(pairs))
    return pairs
