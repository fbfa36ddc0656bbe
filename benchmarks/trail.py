"""The figures of docs/methods/trail.md: `python benchmarks/trail.py [PART ...] [--seeds N]`.

Together the parts take about a quarter of an hour.
"""

import argparse
from collections.abc import Iterable
from itertools import count, cycle, islice, pairwise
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
RANGE = {"Least": lambda runs: min(excess([run]) for run in runs)}
RANGE |= {"Most": lambda runs: max(excess([run]) for run in runs)}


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


def overflow(table: dict, protocol: str) -> tuple[float, float, float]:
    """The packets that queues refuse within 2 s of the start or a change, and later; and all."""
    sim, late = antroute.Simulation(table, protocol), 0.0
    refused = sim.plane.tally["dropped"][:, 0]
    turns = [0, 4, 6.5, 12] if "duration" in table["events"][0] else [0, 4, 12]
    for start, stop in pairwise(turns):
        sim.run_until(start + 2)
        late -= refused.sum()
        sim.run_until(stop)
        late += refused.sum()
    return refused.sum() - late, late, sim.totals().sent


def safety() -> None:
    """Queue loss in 100 scenarios a seed, of those in which OSPF has none."""
    drawn = ((seed, random_scenario(seed)) for seed in count(4000))
    carried = ((seed, table) for seed, table in drawn if sum(overflow(table, "ospf")[:2]) < 1)
    found = {seed: overflow(table, "trail") for seed, table in islice(carried, 100 * len(seeds))}
    for place, when in enumerate(["within 2 s", "later"]):
        shares = {seed: own[place] / own[2] for seed, own in found.items() if own[place] >= 1}
        worst = [(seed, f"{shares[seed]:.0e}") for seed in sorted(shares, key=shares.get)[-9:]]
        print(f"Of {len(found)}, {len(shares)} lose a packet {when}. The worst:", worst)


def steady() -> None:
    traffic = {"matrix": "topology", "load": 0.9}
    tables = (scenario(name, SLOW, traffic, 25, 45) for name in BACKBONES)
    show("Load 0.9", compare(VARIANTS | {"gallager": {}}, tables), **USUAL)


def large() -> None:
    for routers, warmup in (300, 25), (500, 40):
        traffic = {"matrix": "gravity", "load": 0.9}
        table = scenario(f"gabriel/{routers}/0", SLOW, traffic, warmup, warmup + 4)
        show(f"{routers} routers", compare({"trail": {}, "controller": {}}, [table]), **USUAL)


def with_few_pairs(load: float, warmup: float, duration: float, **more) -> Iterable[dict]:
    """Each seed has its own network of 200 routers, and its own 30 pairs."""
    for seed, number in zip(seeds, cycle((0, 4, 5, 6, 7))):
        traffic = {"matrix": heavy_pairs(200, 30, number), "load": load}
        yield scenario(
            f"gabriel/200/{number}", SLOW, traffic, warmup, duration, seeds=[seed], **more
        )


def few_pairs() -> None:
    protocols = VARIANTS | {"controller": RIVALS["controller"]}
    show("200 routers, 30 pairs", compare(protocols, with_few_pairs(0.9, 30, 40)), **USUAL, **RANGE)


def small_budget() -> None:
    """Where ants should pay. The control is tried with its adaptive rate and three fixed ones,
    and with scouts as frequent as if they carried only the 30 destinations that have data."""
    drift = {"of": "demand", "amount": 0.5, "period": 60}
    fixed = {f"no ants, {r}": VARIANTS["no ants"] | {"evaporation": r} for r in (0.03, 0.1, 0.3)}
    protocols = {label: own | {"budget": 2e-4} for label, own in (VARIANTS | fixed).items()}
    lighter = (24 + 6 * 200) / (24 + 8 * 30)
    protocols["no ants, light scouts"] = VARIANTS["no ants"] | {"budget": 2e-4 * lighter}
    runs = compare(protocols, with_few_pairs(0.55, 80, 140, drift=[drift]))
    show("A budget of 0.02%", runs, **USUAL, **RANGE)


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


def lulls() -> None:
    """What skipping the rounds of a settled network changes."""
    matrices = [
        {"matrix": "gravity", "load": 0.7, "spread": 0.3, "start": start, "stop": start + 100}
        for start in (0, 100, 200)
    ]
    events = [{"at": 160, "duration": 20}, {"at": 270, "silent": True}]
    events = [event | {"link": "busiest"} for event in events]
    tables = (scenario(name, FAST, matrices, 0, 300, events=events) for name in BACKBONES[:2])
    runs = compare({"trail": {}, "whole": {"kind": "trail", "skip_lulls": False}}, tables)
    pairs = list(zip(*runs.values(), strict=True))
    delay = max(abs(quick.delay_mean_s / whole.delay_mean_s - 1) for quick, whole in pairs)
    loss = max(abs(quick.loss - whole.loss) for quick, whole in pairs)
    print(f"\nLulls move delay by at most {delay:.2%}, and loss by {100 * loss:.4f} points")


def paces() -> None:
    rates = {str(rate): {"kind": "trail", "evaporation": rate} for rate in (0, 0.2, 1, 3, 10, 30)}
    for name, of, load in ("sndlib/abilene", "demand", 0.65), ("sndlib/nobel-us", "delay", 0.4):
        print(f"\n| {name}, {of} | {' | '.join(rates)} | Adaptive | Over the best |")
        for period in 10, 30, 100, 400:
            drift = {"of": of, "amount": 0.5, "period": period}
            traffic, end = {"matrix": "topology", "load": load}, 20 + max(period, 60)
            table = scenario(name, SLOW, traffic, 20, end, drift=[drift])
            *fixed, own = map(excess, compare(rates | {"own": {"kind": "trail"}}, [table]).values())
            cells = " | ".join(f"{100 * value:.3g}%" for value in (*fixed, own))
            print(f"| {period} s | {cells} | {own / min(fixed):.2f} |", flush=True)


if __name__ == "__main__":
    figures = mixed, safety, steady, large, few_pairs, small_budget, changes, orbit, tcp, paces
    parts = {part.__name__: part for part in (*figures, lulls)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=len(seeds))
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    for part in options.parts or parts:
        parts[part]()
