"""Opening a folder of stored results, whichever command saved it."""

from pathlib import Path

from antroute.errors import InputError
from antroute.results.comparison import Comparison, EvaporationStudy, Sweep
from antroute.storage.comparisons import read_comparisons
from antroute.storage.folder import MANIFEST, Store
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.stored import read_analysis


def load(folder: str | Path) -> Comparison | Sweep | EvaporationStudy | FailureAnalysis:
    """Everything that has finished in a folder. The scenario's own files are not needed."""
    store = Store(Path(folder).expanduser())
    if store.kind == "failures":
        return read_analysis(store)
    if not (points := read_comparisons(store)):
        raise InputError(f"no run has finished in {folder}; repeat the command that made it")
    if store.kind == "run":
        return points[0]
    sweep = Sweep(tuple(points), store.folder)
    inner = [store.folder / name for name in EvaporationStudy.SUBFOLDERS]
    parts = [Sweep(tuple(read_comparisons(Store(f))), f) for f in inner if (f / MANIFEST).exists()]
    return EvaporationStudy(sweep, *parts) if parts else sweep
