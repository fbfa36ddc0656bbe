"""Whether results lack runs that were asked for, as after an interruption."""

from pathlib import Path

from antroute.results.comparison import Comparison, Sweep
from antroute.storage.comparisons import run_key
from antroute.storage.folder import MANIFEST, Store


def unfinished(*parts: Comparison | Sweep) -> str:
    """A notice of the missing runs, or nothing if there are none."""
    points = [point for part in parts for point in (part if isinstance(part, Sweep) else [part])]
    done = sum(len(point.runs) for point in points)
    asked = sum(len(point.protocols) * len(point.scenario.seeds) for point in points)
    asked += sum(_not_begun(part.folder) for part in parts if part.folder)
    if done >= asked:
        return ""
    return (
        f"Unfinished: only {done:,} of {asked:,} runs are here, so these figures may change. "
        "To resume, repeat the command for every protocol and seed, with --out and the folder "
        "of these results."
    )


def _not_begun(folder: Path) -> int:
    """The runs of protocols and points that have none yet.

    Only the folder knows: a result omits such points, and may omit a protocol by choice.
    """
    if not (folder / MANIFEST).exists():
        return 0
    store, missing = Store(folder), 0
    for point in map(store.document, store.keys("points")):
        seeds = point["scenario"]["seeds"]
        for protocol in point["protocols"].values():
            if not any(run_key(protocol["runs"], seed) in store for seed in seeds):
                missing += len(seeds)
    return missing
