"""Recursive ACO: ants search a grid over a box, and the best cells become the next boxes."""

import numpy as np

from antroute.jit import kernel
from antroute.solver.ant import Ant, pick
from antroute.solver.colony import Colony, Solution, Task
from antroute.solver.problems.continuous.meter import Meter
from antroute.solver.search import Search
from antroute.solver.settings import Stop
from antroute.streams import uniform

BINS, KEPT = 10, 3
EXHAUSTED = 1e-12  # a box's width, as a share of each parameter's range


def explore(search: Search, meter: Meter, dimensions: int, start: np.ndarray | None) -> None:
    """Descend until the boxes are too small to split, and then again from the top."""
    first = None if start is None else Solution(start, meter(start[None])[0])
    until = Stop(iterations=min(max(dimensions, 4), 30))
    while True:
        grids = [Grid(meter, np.zeros(dimensions), np.ones(dimensions), first)]
        while grids:
            for grid in grids:
                search.run(grid, until=until, start=grid.start)
                if search.reason():
                    return
            cells = [(best, grid) for grid in grids for best in grid.best_cells()]
            cells.sort(key=lambda cell: cell[0].cost)
            grids = [grid.around(best) for best, grid in cells[:KEPT]]
            grids = grids if grids[0].widths.max() > EXHAUSTED else []
        first = None


class Grid(Task):
    """A box with a trail on each bin of each parameter. A solution is a point."""

    def __init__(
        self, meter: Meter, low: np.ndarray, high: np.ndarray, start: Solution | None
    ) -> None:
        self.shape, self.low, self.widths, self.start = (len(low), BINS), low, high - low, start
        self._meter, self._found = meter, [start] if start else []

    def build(self, colony: Colony) -> list[Solution]:
        points = np.array([_place(ant, self.low, self.widths) for ant in colony.ants])
        solutions = list(map(Solution, points, self._meter(points).tolist(), range(len(points))))
        self._found += solutions
        return solutions

    def components(self, value: np.ndarray) -> np.ndarray:
        return np.arange(len(value)) * BINS + self._bins(value)

    def quality(self, cost: float, reference: float) -> float:
        return 1.0  # only ranks count, so a constant added to the function changes nothing

    def best_cells(self) -> list[Solution]:
        """The best point in each of the best few cells."""
        cells: dict[bytes, Solution] = {}
        for solution in sorted(self._found, key=lambda each: each.cost):
            cells.setdefault(self._bins(solution.value).tobytes(), solution)
            if len(cells) == KEPT:
                break
        return list(cells.values())

    def around(self, best: Solution) -> "Grid":
        """A box half as wide; but wider along a parameter in which the point has moved far."""
        moved = np.abs(best.value - self.start.value) if self.start else 0.0
        half = np.maximum(np.maximum(self.widths / 4, 2 * moved), EXHAUSTED / 4)
        low, high = np.maximum(best.value - half, 0), np.minimum(best.value + half, 1)
        return Grid(self._meter, low, high, best)

    def _bins(self, point: np.ndarray) -> np.ndarray:
        return np.minimum(((point - self.low) / self.widths * BINS).astype(np.int64), BINS - 1)


@kernel
def _place(ant: Ant, low: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Choose a bin for each parameter, and a random place in it."""
    point, blind = np.empty(len(low)), np.ones(BINS)
    for axis in range(len(point)):
        chosen = pick(ant, np.arange(axis * BINS, (axis + 1) * BINS), blind)
        point[axis] = low[axis] + widths[axis] * (chosen + uniform(ant.stream)) / BINS
    return point
