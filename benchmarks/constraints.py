"""Ants with and without propagation as constraints tighten, beside OR-Tools' CP-SAT.

python benchmarks/constraints.py csp|sequencing  # equal numbers of ants; no clock
python benchmarks/constraints.py csp|sequencing --race --rivals propagation CP-SAT  # equal time
"""

import argparse
import itertools
import statistics
import time

import numpy as np

import antroute

TIGHTNESS = 0.16, 0.20, 0.22, 0.24
WINDOWS = 1600, 800, 400, 200, 100
RIVALS = {"propagation": {}, "without": {"propagation": False}, "frozen": {"frozen": True}}
RIVALS |= {"repair": {"method": "repair"}}


def random_constraints(tightness, seed, variables=100, values=8, density=0.14):
    """A random binary problem, built around a hidden solution."""
    random = np.random.default_rng(seed)
    hidden, constraints = random.integers(values, size=variables), []
    for pair in itertools.combinations(range(variables), 2):
        if random.random() < density:
            allowed = random.random((values, values)) >= tightness
            allowed[tuple(hidden[list(pair)])] = True
            constraints.append((pair, np.argwhere(allowed).tolist()))
    return {"variables": dict.fromkeys(range(variables), range(values)), "constraints": constraints}


def random_jobs(window, seed, jobs=100):
    """Windows of up to this width, placed around a hidden sequence that never waits."""
    random = np.random.default_rng(seed)
    setups, durations = random.integers(1, 50, (jobs, jobs)), random.integers(10, 60, jobs)
    hidden, ends = random.permutation(jobs), np.empty(jobs, int)
    ends[hidden] = np.cumsum(durations[hidden] + np.r_[0, setups[hidden[:-1], hidden[1:]]])
    early, late = random.integers(window // 2 + 1, size=(2, jobs))
    releases = np.maximum(ends - durations - early, 0)
    return {
        "setups": setups,
        "durations": durations,
        "releases": releases,
        "deadlines": ends + late,
    }


def cp_sat(kind, instance, seconds):
    """Its cost (None without a solution), and its seconds once the model is built."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    (_state_constraints if kind == "csp" else _state_jobs)(model, **instance)
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 1
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return solver.objective_value if found else None, solver.wall_time


def _state_constraints(model, variables, constraints):
    unknowns = [model.new_int_var(0, len(values) - 1, "") for values in variables.values()]
    for pair, allowed in constraints:
        model.add_allowed_assignments([unknowns[at] for at in pair], allowed)


def _state_jobs(model, setups, durations, releases, deadlines):
    jobs, arcs, total = range(len(durations)), [], 0
    starts = [model.new_int_var(releases[j], deadlines[j] - durations[j], "") for j in jobs]
    model.add_no_overlap(
        model.new_fixed_size_interval_var(starts[j], durations[j], "") for j in jobs
    )
    for job in jobs:
        arcs += [(0, job + 1, model.new_bool_var("")), (job + 1, 0, model.new_bool_var(""))]
    for one, other in itertools.permutations(jobs, 2):
        gap = durations[one] + setups[one, other]
        if releases[one] + gap + durations[other] <= deadlines[other]:
            arcs.append((one + 1, other + 1, follows := model.new_bool_var("")))
            model.add(starts[other] >= starts[one] + gap).only_enforce_if(follows)
            total += setups[one, other] * follows
    model.add_circuit(arcs)
    model.minimize(total)


def ants(kind, instance, **options):
    """Their cost (None without a whole solution), and their seconds."""
    began = time.perf_counter()
    result = antroute.solve(instance, kind, **options)
    whole = result.cost == 0 if kind == "csp" else result.solution is not None
    return result.cost if whole else None, time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["csp", "sequencing"])
    parser.add_argument("--race", action="store_true")
    parser.add_argument("--levels", type=float, nargs="+", help="tightnesses or window widths")
    parser.add_argument(
        "--rivals", nargs="+", choices=[*RIVALS, "CP-SAT"], default=list(RIVALS)[:3]
    )
    parser.add_argument("--instances", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--iterations", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=2)
    given = parser.parse_args()
    kind = given.kind
    make, levels = (random_constraints, TIGHTNESS) if kind == "csp" else (random_jobs, WINDOWS)
    for name in RIVALS.keys() & given.rivals:  # loads the kernels
        ants(kind, make(levels[0], 0), iterations=2, **RIVALS[name])
    # Counting successes, a run ends at its first whole solution.
    first = {"iterations": given.iterations, "target": 0 if kind == "csp" else 1e18}
    limit = {"time": given.seconds} if given.race else first
    for level in given.levels or levels:
        instances = [make(level, seed) for seed in range(1, given.instances + 1)]
        for name in given.rivals:
            if name == "CP-SAT":
                runs = [cp_sat(kind, instance, given.seconds) for instance in instances]
            else:
                cases = itertools.product(instances, range(1, given.seeds + 1))
                runs = [
                    ants(kind, case, seed=seed, **limit, **RIVALS[name]) for case, seed in cases
                ]
            costs = [cost for cost, _ in runs if cost is not None]
            report = f"{level:<6g} {name:14} solved {len(costs)}/{len(runs)}"
            if given.race:
                report += f", mean {statistics.fmean(seconds for _, seconds in runs):.2f} s"
                report += f", mean cost {statistics.fmean(costs):.1f}" if any(costs) else ""
            print(report, flush=True)


if __name__ == "__main__":
    main()
