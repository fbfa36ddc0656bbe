"""The figures of docs/methods/trail.md: `python benchmarks/trail.py [PART ...] [--seeds N]`.

Only `speed` is timed. `trail`'s constants were tuned on other networks than these.
"""

import argparse
import time
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean, geometric_mean

import networkx as nx
import numpy as np

import antroute
from antroute.engine.results import Run
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import simulate

BACKBONES = [
    f"sndlib/{name}"
    for name in ("abilene", "geant", "germany50", "janos-us", "janos-us-ca", "nobel-us")
]
VARIANTS = {
    "trail": {},
    "no ants": {"kind": "trail", "ants": False},
    "ants alone": {"kind": "trail", "scouts": False},
}
RIVALS = {"gallager": {}, "controller": {"period": "10 s"}}
SLOW, FAST = {"capacity": "10 Mbit/s"}, {"capacity": "10 Gbit/s", "engine": "fluid"}

Runs = dict[str, list[Run]]
seeds = range(1, 6)


def scenario(topology, network, traffic, warmup, duration, **more) -> dict:
    network = {"topology": topology, "default_delay": "2 ms"} | network
    return {"network": network, "traffic": traffic, "warmup": warmup, "duration": duration, **more}


def compare(protocols: dict, scenarios: Iterable[dict]) -> Runs:
    runs: Runs = {label: [] for label in protocols}
    for table in scenarios:
        resolved = ResolvedScenario(antroute.load_scenario(table | {"protocols": protocols}))
        for label in protocols:
            runs[label] += [simulate(resolved, label, seed) for seed in table.get("seeds", seeds)]
    return runs


def show(title: str, runs: Runs, **columns) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for label, own in runs.items():
        cells = " | ".join(f"{100 * column(own):.3g}%" for column in columns.values())
        print(f"| {label} | {cells} |", flush=True)


def excess(runs: list[Run]) -> float:
    return geometric_mean(run.delay_mean_s / run.optimal_delay_s for run in runs) - 1


def mean_of(field: str):
    return lambda runs: fmean(getattr(run, field) or 0 for run in runs)


def avoidable(runs: list[Run]) -> float:
    """The share of packets lost, but for those that a dead link took before it was noticed."""
    return fmean(r.loss - sum(i.lost_unnoticed for i in r.incidents) / r.sent for r in runs)


USUAL = {"Excess": excess, "Loss": mean_of("loss"), "Looped": mean_of("looped")}
USUAL |= {"Peak": mean_of("peak_utilisation"), "Overhead": mean_of("overhead")}


def heavy_pairs(routers: int, pairs: int, seed: int) -> np.ndarray:
    matrix = np.zeros((routers, routers))
    chosen = np.random.default_rng(seed).permutation(np.argwhere(1 - np.eye(routers)))[:pairs]
    matrix[*chosen.T] = 1e6
    return matrix


def mixed() -> None:
    """Each link's rate is drawn from 10, 100 and 400 Gbit/s, anew for each seed."""

    def drawn(name: str, seed: int) -> nx.Graph:
        given = antroute.load_scenario(scenario(name, FAST, {"rate": 1e6}, 0, 1))
        network, graph = ResolvedScenario(given).network, nx.Graph()
        rates = np.random.default_rng(seed).choice([1e10, 1e11, 4e11], network.arcs)
        for arc in network.links:
            ends = network.names[network.source[arc]], network.names[network.target[arc]]
            graph.add_edge(*ends, capacity=rates[arc], delay=network.delay[arc])
        return graph

    for load in 0.3, 0.6, 0.85:
        traffic = {"matrix": "gravity", "load": load}
        tables = (
            scenario(drawn(name, seed), {"engine": "fluid"}, traffic, 20, 25, seeds=[seed])
            for name in BACKBONES
            for seed in seeds
        )
        show(
            f"Mixed rates, load {load}",
            compare({"trail": {}}, tables),
            Excess=excess,
            Loss=mean_of("loss"),
            Peak=mean_of("peak_utilisation"),
            Worst=lambda runs: max(run.peak_utilisation for run in runs),
            Within=lambda runs, load=load: fmean(
                run.peak_utilisation <= max(load, 0.8) + 0.03 for run in runs
            ),
        )


def random_scenario(seed: int) -> dict:
    """A small network with up to one event, loaded so that OSPF peaks at 30 to 95%."""
    random = np.random.default_rng(seed)
    size = int(random.integers(4, 16))
    graph = nx.connected_watts_strogatz_graph(size, 2 + 2 * (size > 5 and seed % 2), 0.4, seed=seed)
    for _ in range(random.integers(size // 2 + 1)):
        graph.add_edge(*random.choice(size, 2, replace=False).tolist())
    rates = [[1e10], [1e10, 1e11, 4e11], [1e9, 1e10], [1e9, 1e11]][random.integers(4)]
    longest = random.choice([0.005, 0.02, 0.08])
    for *_, link in graph.edges(data=True):
        link.update(capacity=random.choice(rates), delay=longest * 10 ** random.uniform(-1.5, 0))
    link = list(graph.edges)[random.integers(graph.number_of_edges())]
    event = [
        {"kind": "mark"},
        {"link": link},
        {"link": link, "duration": 2.5},
        {"node": link[0], "duration": 2.5},
        {"link": link, "kind": "change", "delay": 4 * longest},
        {"link": link, "kind": "open"},
    ][random.integers(6)]
    few = heavy_pairs(size, int(random.integers(1, 6)), seed)
    traffic = {"matrix": "gravity" if random.random() < 0.6 else few, "rate": 1e6}
    table = scenario(graph, {"engine": "fluid"}, traffic, 0, 12, events=[event | {"at": 4}])
    peak = antroute.Simulation(table, "ospf").run().peak_utilisation
    traffic["rate"] *= random.uniform(0.3, 0.95) / (peak or 1)
    return table


def safety() -> None:
    """Queue loss from 2 s after the start and after each change, in 100 scenarios a seed."""
    shares, early = [], 0
    for seed in range(1000, 1000 + 100 * len(seeds)):
        table = random_scenario(seed)
        sim, late = antroute.Simulation(table, "trail"), 0.0
        refused = sim.plane.tally["dropped"][:, 0]
        turns = [0, 4, 6.5, 12] if "duration" in table["events"][0] else [0, 4, 12]
        for start, stop in pairwise(turns):
            sim.run_until(start + 2)
            late -= refused.sum()
            sim.run_until(stop)
            late += refused.sum()
        shares.append((late / sim.totals().sent, late, seed))
        early += refused.sum() - late >= 1
    losing = [(f"{share:.0e}", seed) for share, packets, seed in sorted(shares) if packets >= 1]
    print(f"\nOf {len(shares)}, {early} lose a packet within 2 s, and {len(losing)} later:", losing)


def steady() -> None:
    traffic = {"matrix": "topology", "load": 0.9}
    tables = (scenario(name, SLOW, traffic, 25, 45) for name in BACKBONES)
    show("Load 0.9", compare(VARIANTS | {"gallager": {}}, tables), **USUAL)


def large() -> None:
    for routers, warmup in (300, 25), (500, 40):
        traffic = {"matrix": "gravity", "load": 0.9}
        table = scenario(f"gabriel/{routers}/0", SLOW, traffic, warmup, warmup + 4)
        show(f"{routers} routers", compare({"trail": {}}, [table]), **USUAL)


def few_pairs() -> None:
    traffic = {"matrix": heavy_pairs(200, 30, 0), "load": 0.9}
    table = scenario("gabriel/200/0", SLOW, traffic, 30, 40)
    fixed = {f"no ants, {r}": VARIANTS["no ants"] | {"evaporation": r} for r in (0.3, 1)}
    show("200 routers, 30 pairs", compare(VARIANTS | fixed, [table]), **USUAL)


def small_budget() -> None:
    """Where ants should pay. The control is tried with its adaptive rate and two fixed ones."""
    traffic = {"matrix": heavy_pairs(200, 30, 0), "load": 0.55}
    drift = {"of": "demand", "amount": 0.5, "period": 60}
    table = scenario("gabriel/200/0", SLOW, traffic, 80, 140, drift=[drift])
    fixed = {f"no ants, {r}": VARIANTS["no ants"] | {"evaporation": r} for r in (0.05, 0.3)}
    protocols = {label: own | {"budget": 2e-4} for label, own in (VARIANTS | fixed).items()}
    show("A budget of 0.02%", compare(protocols, [table]), **USUAL)


def changes() -> None:
    networks, matrix = [BACKBONES[n] for n in (0, 1, 3, 5)], {"matrix": "topology"}
    failing = matrix | {"load": 0.75, "load_basis": "after-events"}
    failure, drift = {"at": 15, "link": "busiest"}, {"of": "demand", "amount": 0.5, "period": 20}
    suite = {
        "Failure": [scenario(n, FAST, failing, 14, 25, events=[failure]) for n in networks],
        "Drift": [
            scenario(n, FAST, matrix | {"load": 0.6}, 12, 32, drift=[drift]) for n in networks
        ],
    }
    for title, tables in suite.items():
        quick = {"no ants, tick 0.05 s": VARIANTS["no ants"] | {"tick": 0.05}}
        runs = compare(VARIANTS | quick | RIVALS, tables)
        show(title, runs, Excess=excess, Avoidable=avoidable, Loss=mean_of("loss"))


def orbit() -> None:
    table = scenario("constellation", {"engine": "fluid"}, {"load": 0.5}, 20, 200)
    show("Orbit", compare({"trail": {}} | RIVALS, [table]), Excess=excess, Avoidable=avoidable)


def tcp() -> None:
    traffic = {"matrix": "topology", "load": 0.6, "arrivals": "tcp"}
    table = scenario("sndlib/nobel-us", {"capacity": "100 Mbit/s"}, traffic, 12, 27)
    for label, runs in compare({"trail": {}} | RIVALS, [table]).items():
        means = {key: mean_of(key)(runs) for key in ("delay_mean_s", "loss", "completion_mean_s")}
        print("TCP", label, *(f"{key} {value:.4g}" for key, value in means.items()), flush=True)


def paces() -> None:
    rates = {str(rate): {"kind": "trail", "evaporation": rate} for rate in (0, 0.2, 1, 5, 20)}
    for period in 10, 60, 400:
        drift = {"of": "demand", "amount": 0.5, "period": period}
        traffic, end = {"matrix": "topology", "load": 0.65}, 20 + max(period, 60)
        table = scenario("sndlib/abilene", SLOW, traffic, 20, end, drift=[drift])
        show(
            f"Period {period} s",
            compare(rates | {"adaptive": {"kind": "trail"}}, [table]),
            Excess=excess,
        )


def speed() -> None:
    """Simulated seconds for each CPU second, set-up aside. The day is timed on its first hour."""
    fast = {"capacity": "100 Gbit/s", "engine": "fluid"}
    day = [
        {"matrix": "gravity", "load": 0.5, "spread": 0.3, "start": start, "stop": start + 900}
        for start in range(0, 3600, 900)
    ]
    for name, table in {
        "500 routers": scenario("gabriel/500/0", fast, {"matrix": "gravity", "load": 0.5}, 0, 30),
        "A day on GEANT": scenario("sndlib/geant", fast, day, 0, 3600),
    }.items():
        antroute.Simulation(scenario("nsfnet", fast, {"load": 0.5}, 0, 1), "trail").run_until()
        sim, began = antroute.Simulation(table, "trail"), time.process_time()
        sim.run_until()
        print(f"{name}: {table['duration'] / (time.process_time() - began):.1f} × real time")


if __name__ == "__main__":
    figures = mixed, safety, steady, large, few_pairs, small_budget, changes, orbit, tcp, paces
    parts = {part.__name__: part for part in (*figures, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=len(seeds))
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    for part in options.parts or parts:
        parts[part]()
