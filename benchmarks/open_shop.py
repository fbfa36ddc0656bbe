"""Open shop makespans: Beam-ACO, its controls and OR-Tools' CP-SAT."""

from functools import partial
from typing import Any

import numpy as np
from contest import Contender, best_known, compare, folder

import antroute
from antroute.solver.registry import load

BEST = {row["name"]: int(row["best_known"]) for row in best_known("openshop")}


def ants(case: str, seed: int, seconds: float, **options: Any) -> float:
    path = folder("openshop") / f"{case}.txt"
    limits = {"time": seconds, "target": BEST[case]}
    return antroute.solve(path, "open-shop", seed=seed, **limits, **options).cost


def cp_sat(case: str, seed: int, seconds: float) -> float:
    """One worker. It too stops at the best known value, without proving it optimal."""
    from ortools.sat.python import cp_model

    class Enough(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            if self.objective_value <= BEST[case]:
                self.stop_search()

    times = load(folder("openshop") / f"{case}.txt", "open-shop").times.astype(int)
    model, solver, spells = cp_model.CpModel(), cp_model.CpSolver(), np.empty(times.shape, object)
    makespan = model.new_int_var(0, times.sum(), "")
    for at, time in np.ndenumerate(times):
        start = model.new_int_var(0, times.sum(), "")
        spells[at] = model.new_fixed_size_interval_var(start, time, "")
        model.add(start + time <= makespan)
    for line, lengths in [*zip(spells, times, strict=True), *zip(spells.T, times.T, strict=True)]:
        model.add_no_overlap(line[lengths > 0].tolist())
    model.minimize(makespan)
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 1
    solver.parameters.random_seed = seed
    found = solver.solve(model, Enough()) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return solver.objective_value if found else np.inf


CONTENDERS: dict[str, Contender] = {
    "antroute": ants,
    "width-1": partial(ants, width=1),
    "frozen": partial(ants, frozen=True),
    "cp-sat": cp_sat,
}

if __name__ == "__main__":
    compare(CONTENDERS, BEST, warm_up="ta5x5_1os")
