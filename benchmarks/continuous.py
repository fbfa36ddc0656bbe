"""Both continuous colonies, differential evolution and random search, at equal evaluations."""

import argparse

import numpy as np
from scipy.optimize import differential_evolution, rosen

import antroute

TIMES, TRUTH = np.linspace(0, 5, 40)[:, None], np.array([2.5, 0.7, 6.0, 0.4])


def sphere(x):
    return (x**2).sum(axis=0)


def rastrigin(x):
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=0)


def griewank(x):
    scales = np.sqrt(np.arange(1, len(x) + 1))
    return 1 + sphere(x) / 4000 - np.cos(x.T / scales).prod(axis=-1)


def ackley(x):
    ripple = np.exp(np.cos(2 * np.pi * x).mean(axis=0))
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(sphere(x) / len(x))) - ripple


def ellipsoid(x):
    return 1e6 ** np.linspace(0, 1, len(x)) @ x**2


def misfit(x):
    """Squared error against a damped wave, whose true parameters are `TRUTH`."""

    def wave(height, decay, frequency, phase):
        return height * np.exp(-decay * TIMES) * np.cos(frequency * TIMES + phase)

    return sphere(wave(*x) - wave(*TRUTH))


def cases(size):
    """Each function with its bounds. Minima are 0, and moved away from the middle."""
    random = np.random.default_rng(0)
    shift, (rotation, _) = (
        random.uniform(-0.5, 0.5, (size, 1)),
        np.linalg.qr(random.normal(size=(size, size))),
    )

    def moved(function, reach, turn=None):
        turn = np.eye(size) if turn is None else turn
        return lambda x: function(turn @ (x - reach * shift)), [(-reach, reach)] * size

    return {
        "Sphere": moved(sphere, 5.12),
        "Rosenbrock": (rosen, [(-5, 10)] * size),
        "Rastrigin": moved(rastrigin, 5.12),
        "Griewank": moved(griewank, 600),
        "Ackley": moved(ackley, 32.8),
        "Rastrigin, rotated": moved(rastrigin, 5.12, rotation),
        "Ellipsoid, rotated": moved(ellipsoid, 5.12, rotation),
        "Damped wave (4)": (misfit, [(0, 10), (0, 5), (0, 20), (-np.pi, np.pi)]),
    }


def colony(method, polish, frozen=False):
    def run(function, bounds, budget, seed):
        options = {"method": method, "polish": polish, "maxfev": budget, "seed": seed}
        return antroute.minimize(function, bounds, vectorized=True, frozen=frozen, **options).x

    return run


def evolution(function, bounds, budget, seed):
    """SciPy's defaults, but unpolished, and kept going until the budget is spent."""
    generations = budget // (15 * len(bounds)) - 1
    options = {"maxiter": generations, "tol": 0, "polish": False, "seed": seed}
    return differential_evolution(lambda x: function(x[:, None])[0], bounds, **options).x


def random_search(function, bounds, budget, seed):
    points = np.random.default_rng(seed).uniform(*np.transpose(bounds), (budget, len(bounds)))
    return points[function(points.T).argmin()]


CONTENDERS = {
    "orthogonal": colony("orthogonal", False),
    "recursive": colony("recursive", False),
    "orth-frozen": colony("orthogonal", False, frozen=True),
    "rec-frozen": colony("recursive", False, frozen=True),
    "evolution": evolution,
    "random": random_search,
    "default": colony("orthogonal", True),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10)
    parser.add_argument("--evaluations", type=int, default=3000, help="for each parameter")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    print(f"{'mean value':20}", *(f"{name:>11}" for name in CONTENDERS))
    for name, (function, bounds) in cases(given.size).items():
        budget, seeds = given.evaluations * len(bounds), range(1, given.seeds + 1)
        found = [[run(function, bounds, budget, s) for s in seeds] for run in CONTENDERS.values()]
        print(
            f"{name:20}", *(f"{function(np.transpose(x)).mean():11.2g}" for x in found), flush=True
        )
    print(f"{'  worst parameter':20}", *(f"{np.abs(x - TRUTH).max():11.2g}" for x in found))


if __name__ == "__main__":
    main()
