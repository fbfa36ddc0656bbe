"""The figures on trail and on evaporation: `python benchmarks/trail.py [PART ...]`.

Nothing here is timed. Runs are kept in results/trail, so an interrupted part resumes.
"""

import argparse
import math
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from statistics import fmean, geometric_mean

import numpy as np

import antroute
from antroute.engine.observers.incidents import settling_time
from antroute.engine.results import Run
from antroute.results.comparison import Comparison
from antroute.results.statistics import estimate

NETWORKS = ("abilene", "geant", "germany50", "janos-us", "janos-us-ca", "nobel-us")
LARGE = [(name, 40) for name in ("gabriel/100/0", "topozoo/TataNld", "gabriel/200/0")]
LARGE += [("gabriel/500/0", warmup) for warmup in (40, 160)]
BY_DELAY = {"kind": "ospf", "metric": "delay"}
FAILURE = {"at": 40, "link": "busiest"}
ABLATIONS = {
    "default": {},
    "no evaporation": {"evaporation": 0},
    "uniform evaporation": {"bias": 0},
    "self-adapting evaporation": {"adaptive": True},
    "plain delay, not marginal": {"marginal": False},
    "no cheapness term": {"beta": 0},
    "no queue term": {"queue_weight": 0},
    "smoothing of 0.5 s": {"smoothing": 0.5},
    "no scouts": {"scouts": False},
    "no forward or backward ants": {"ant_interval": 1e9},
    "no greed or exploration": {"greed": 0, "exploration": 0},
    "no cut-off": {"cutoff": 0},
    "no bound on the shift": {"max_shift": 1e9},
    "U-turns allowed": {"u_turns": True},
}

Results = dict[str, Comparison]
seeds, jobs = 5, None


def compare(
    name: str,
    protocols: dict,
    load: float,
    event: dict | None = None,
    duration: float = 60,
    most_seeds: float = math.inf,
) -> Results:
    """The six networks. With an event, `load` is of what the network can carry at its worst."""
    return {
        network: antroute.run(
            {
                "duration": duration,
                "warmup": event["at"] - 10 if event else 40,
                "network": {"topology": f"sndlib/{network}", "capacity": "10 Mbit/s"},
                "traffic": {"matrix": "topology", "load": load, "load_basis": "after-events"},
                "events": [event] if event else [],
                "protocols": protocols,
            },
            seeds=min(seeds, most_seeds),
            jobs=jobs,
            out=f"results/trail/{name}-{network}",
        )
        for network in NETWORKS
    }


def trails(variants: dict) -> dict:
    return {label: {"kind": "trail", **options} for label, options in variants.items()}


def means(results: Results, label: str, value: Callable[[Run], float]) -> np.ndarray:
    """The mean over the seeds, for each network."""
    return np.array([fmean(map(value, result.runs_of(label))) for result in results.values()])


def over_optimum(results: Results, label: str) -> np.ndarray:
    optima = [result.bounds.delay_mean_s for result in results.values()]
    return means(results, label, lambda run: run.delay_mean_s) / optima


def cells(results: Results, label: str, value: Callable[[Run], float | None], digits: int) -> list:
    """Mean ± 95% interval for each network. None is a run that never settled."""
    found = []
    for result in results.values():
        runs = result.runs_of(label)
        if (mean := estimate(map(value, runs))).n < len(runs):
            found.append("never" if not mean.n else f"never in {len(runs) - mean.n}")
        elif round(mean.half_width or 0, digits):
            found.append(f"{mean.mean:,.{digits}f} ± {mean.half_width:,.{digits}f}")
        else:
            found.append(f"{mean.mean:,.{digits}f}")
    return found


def table(title: str, rows: dict[str, Iterable], header: Iterable[str] = NETWORKS) -> None:
    header = [title, *header]
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for label, row in rows.items():
        print(f"| {label} | {' | '.join(row)} |")
    print(flush=True)


def percent(shares: Iterable[float]) -> list[str]:
    return ["< 0.001%" if 0 < share < 1e-5 else f"{100 * share:.2g}%" for share in shares]


def avoidable(run: Run) -> float:
    return run.incidents[0].lost - run.incidents[0].lost_unnoticed


def overview(results: Results, labels: Iterable[str]) -> None:
    """Delays as geometric means over the networks, and the rest as the worst of them."""
    p99 = {label: means(results, label, attrgetter("delay_p99_s")) for label in labels}
    shares = "loss", "overhead", "looped", "reordered"
    rows = {
        label: [
            f"{geometric_mean(over_optimum(results, label)):.3f}",
            f"{geometric_mean(p99[label] / p99['trail']):.2f}",
            *percent(max(means(results, label, attrgetter(key))) for key in shares),
        ]
        for label in p99
    }
    header = "Mean delay ÷ optimum", "99% delay ÷ trail's", *map(str.capitalize, shares)
    table("Load 0.9", rows, header)


def rivals() -> None:
    labels = ("trail", "q-routing", "oracle")
    overview(compare("rivals", {label: {} for label in labels}, 0.9, most_seeds=1), labels)


def steady() -> None:
    labels = ("trail", "antnet", "ospf", "spf", "ospf-tuned")
    results = compare("steady", {label: {} for label in labels}, 0.9)
    overview(results, labels)
    optima = [f"{1e3 * result.bounds.delay_mean_s:.2f}" for result in results.values()]
    rows = {label: cells(results, label, lambda run: 1e3 * run.delay_mean_s, 2) for label in labels}
    table("Mean delay at load 0.9, ms", {"optimum": optima} | rows)

    heavy = compare("heavy", {"trail": {}}, 0.95)
    cold = compare("cold", {"trail": {"start": "cold"}}, 0.9)
    light = compare("light", {"trail": {}, "ospf": BY_DELAY}, 0.3)
    ratios = {
        "Load 0.95, ÷ optimum": over_optimum(heavy, "trail"),
        "Load 0.9, ÷ optimum": over_optimum(results, "trail"),
        "Load 0.9 from a cold start, ÷ optimum": over_optimum(cold, "trail"),
        "Load 0.3, ÷ OSPF by delay": over_optimum(light, "trail") / over_optimum(light, "ospf"),
    }
    rows = {key: [f"{x:.3f}" for x in (*row, geometric_mean(row))] for key, row in ratios.items()}
    table("Mean delay of trail", rows, (*NETWORKS, "Geometric mean"))
    for title, part in (("load 0.95", heavy), ("a cold start", cold)):
        print(f"Worst loss at {title}:", *percent([max(means(part, "trail", lambda r: r.loss))]))
    for label in ("trail", "ospf"):
        worst = max(means(light, label, lambda run: run.reordered))
        print(f"Most reordering at load 0.3, {label}:", *percent([worst]))


def large() -> None:
    rows = {}
    for topology, warmup in LARGE:
        scenario = {
            "duration": warmup + 20,
            "warmup": warmup,
            "network": {"topology": topology, "capacity": "10 Mbit/s", "default_delay": "2 ms"},
            "traffic": {"matrix": "gravity", "load": 0.9},
            "protocols": ["trail", "ospf-tuned"],
        }
        out = f"results/trail/large-{topology.replace('/', '-')}-{warmup}"
        result = antroute.run(scenario, jobs=jobs, out=out)
        row = rows[f"{topology}, from {warmup} s"] = [str(result.network.size)]
        for run in result.runs:
            ratio = run.delay_mean_s / result.bounds.delay_mean_s
            row += [f"{ratio:.2f}", *percent([run.loss])]
    table("Load 0.9", rows, ("Routers", "trail ÷ optimum", "Loss", "ospf-tuned ÷ optimum", "Loss"))


def failure() -> None:
    baselines = {label: {} for label in ("ospf", "ospf-lfa", "ospf-tuned", "spf")}
    protocols = {"trail": {}, "antnet": {}, "ospf by delay": BY_DELAY} | baselines
    results = compare("failure", protocols, 0.85, FAILURE)
    rows = {label: cells(results, label, avoidable, 0) for label in protocols}
    adaptation = cells(results, "trail", lambda run: run.incidents[0].adaptation_s, 1)
    table("Packets lost once noticed", rows | {"trail's adaptation, s": adaptation})

    protocols = {"trail": {}, "ospf": {}, "ospf with BFD": {"kind": "ospf", "bfd": "50 ms"}}
    results = compare("silent", protocols, 0.85, FAILURE | {"silent": True}, duration=90)
    table(
        "Seconds until loss is under 1%",
        {label: cells(results, label, under_one_percent, 2) for label in protocols},
    )
    table(
        "Packets lost on the silent link",
        {label: cells(results, label, lambda r: r.dropped["link_loss"], 0) for label in protocols},
    )


def under_one_percent(run: Run) -> float | None:
    trace, first = run.trace, np.searchsorted(run.trace.time, run.incidents[0].at_s)
    excess = (trace.dropped - 0.01 * (trace.dropped + trace.delivered))[first:]
    return settling_time(trace.time[first:], np.append(0, np.cumsum(excess)))


def collapse() -> None:
    variants = {f"{0.05 * times:g}": {"evaporation": 0.05 * times} for times in (0, 1, 10, 100)}
    results = compare("collapse", trails(variants), 0.7)
    rows = {
        label: [
            f"{geometric_mean(over_optimum(results, label)):.3f}",
            *percent([max(means(results, label, lambda run: run.looped))]),
            *percent([max(means(results, label, lambda run: run.loss))]),
        ]
        for label in variants
    }
    table("Evaporation per second", rows, ("Mean delay ÷ optimum", "Looped", "Loss"))


def cause() -> None:
    variants = {"default": {}, "uniform decay": {"bias": 0}, "no decay": {"evaporation": 0}}
    protocols = trails(variants) | {"antnet": {}}
    events = {
        "late shortcut": {"kind": "open"},
        "changed cost": {"kind": "change", "delay": "100 ms"},
    }
    for name, event in events.items():
        results = compare(name, protocols, 0.5, event | {"at": 300, "link": "busiest"}, 380)
        rows, times = {}, {}
        for label in protocols:
            timers = {network: partial(closes_gap, results[network]) for network in NETWORKS}
            rows[label] = [cells({n: results[n]}, label, timers[n], 1)[0] for n in NETWORKS]
            times[label] = [
                fmean(
                    80 if (t := timers[n](run)) is None else t for run in results[n].runs_of(label)
                )
                for n in NETWORKS
            ]
            ratio = geometric_mean(
                np.maximum(times[label], 0.1) / np.maximum(times["default"], 0.1)
            )
            rows[label].append(f"{'≥ ' * ('never' in ''.join(rows[label]))}{ratio:.1f}")
        table(f"Seconds to adapt to a {name}", rows, (*NETWORKS, "÷ default"))


def closes_gap(result: Comparison, run: Run) -> float | None:
    """When delay has gone four fifths of the way from that of the old routes to that of new ones.

    New routes would be as far above the optimum as the protocol was before the event.
    """
    incident, trace = run.incidents[0], run.trace
    new = incident.delay_before_s * incident.optimal_delay_s / result.bounds.delay_mean_s
    # The old routes would go on as before, with any added delay for those that use the link.
    arcs = [arc for arc in range(result.network.arcs) if changed(result, arc)]
    before = (trace.frame_time[1:] <= incident.at_s) & (trace.frame_time[1:] > incident.at_s - 10)
    packets = trace.frame_utilisation[before][:, arcs].astype(float).mean(axis=0) * 1e7 / 4096
    added = (result.scenario.events[0].delay or 0) - result.network.delay[arcs]
    old = incident.delay_before_s + packets @ added / (trace.sent.sum() / trace.time[-1])
    first = np.searchsorted(trace.time, incident.at_s + 0.2)
    excess = ((trace.delay_mean_s - (new + 0.2 * (old - new))) * trace.delivered)[first:]
    settled = settling_time(trace.time[first:], np.append(0, np.cumsum(excess)))
    return None if settled is None else settled + 0.2


def changed(result: Comparison, arc: int) -> bool:
    arcs = arc, result.network.reverse[arc]
    return any(result.episodes[0].label.endswith(result.network.link_name(a)) for a in arcs)


def age() -> None:
    variants = {"default": {}, "uniform decay": {"bias": 0}, "no decay": {"evaporation": 0}}
    protocols, ages = trails(variants) | {"antnet": {}}, (10, 30, 100, 300, 1000)
    results = {
        str(at): antroute.run(
            antroute.load_scenario("classic/late-shortcut").model_dump(exclude_unset=True)
            | {"protocols": protocols},
            settings={"events.at": at, "warmup": 0, "duration": 2 * at + 30},
            seeds=seeds,
            jobs=jobs,
            out=f"results/trail/age-{at}",
        )
        for at in ages
    }
    rows = {
        label: cells(results, label, lambda run: run.incidents[0].adaptation_s, 1)
        for label in protocols
    }
    table("Seconds to adapt, by the trails' age", rows, (f"{at:,} s" for at in ages))


def ablation() -> None:
    protocols = trails(ABLATIONS)
    calm = compare("ablation", protocols, 0.9, most_seeds=1)
    broken = compare("ablation-failure", protocols, 0.85, FAILURE, most_seeds=1)
    rows = {}
    for label in protocols:
        after = means(broken, label, lambda run: run.incidents[0].delay_mean_s)
        optima = [result.episodes[0].optimal_delay for result in broken.values()]
        slowest = max(
            means(broken, label, lambda run: none_is_never(run.incidents[0].adaptation_s))
        )
        rows[label] = [
            f"{geometric_mean(over_optimum(calm, label)):.3f}",
            *percent([max(means(calm, label, lambda run: run.looped))]),
            f"{geometric_mean(after / optima):.3f}",
            f"{sum(means(broken, label, avoidable)):,.0f}",
            "never" if slowest == math.inf else f"{slowest:.1f} s",
        ]
    header = "Delay ÷ optimum", "Looped", "After the failure", "Lost", "Slowest adaptation"
    table("Variant", rows, header)


def none_is_never(seconds: float | None) -> float:
    return math.inf if seconds is None else seconds


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (steady, rivals, large, failure, collapse, cause, age, ablation)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    seeds, jobs = options.seeds, options.jobs
    for part in options.parts or parts:
        parts[part]()
