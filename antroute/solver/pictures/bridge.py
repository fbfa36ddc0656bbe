"""The double bridge with few ants and with many."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from antroute.solver.api import SolveResult
from antroute.solver.expectation import Model
from antroute.solver.pictures.expectation import against_model
from antroute.solver.problems.bridge import Bridge


def draw(result: SolveResult) -> Figure:
    """Fresh runs of Ant System at the result's evaporation, beside the expected update."""
    bridge = cast(Bridge, result.problem)
    shortest = bridge.lengths == bridge.lengths.min()

    def share(trails: np.ndarray) -> float:
        return trails[shortest].sum() / trails.sum()

    return against_model(
        Model(bridge),
        iterations=150,
        evaporation=result.settings.evaporation,
        measure=(share, "chance of taking the shortest branch"),
    )
