"""The fluid engine: how closely it follows the packet engine, and how fast it runs.

python benchmarks/fluid.py accuracy [--protocol A,B] [--seeds N]
python benchmarks/fluid.py geant
ANTROUTE_DATA=DIR python benchmarks/fluid.py kdl
"""

import argparse
import os
import resource
import time
from pathlib import Path

import antroute

SHORTEST_PATH = {
    **{f"ospf by {m}": {"kind": "ospf", "metric": m} for m in ("hops", "delay")},
    **{name: {} for name in ("ospf-lfa", "ospf-tuned")},
}


def geant(capacity, load, engine, *, failure, duration, basis="intact"):
    event = {"at": duration / 2, "link": "busiest", "duration": duration / 4}
    return {
        "duration": duration,
        "warmup": duration / 4,
        "network": {"topology": "sndlib/geant", "capacity": capacity, "engine": engine},
        "traffic": {"matrix": "topology", "load": load, "load_basis": basis},
        "events": [event] if failure else [],
    }


def accuracy(options):
    print("| protocol | load | mean delay, ms: packet | fluid | loss, %: packet | fluid |")
    for label in options.protocol.split(","):
        for load, failure in (0.5, False), (0.9, False), (1.2, False), (0.5, True), (0.9, True):
            both = [
                antroute.run(
                    geant("10 Mbit/s", load, engine, failure=failure, duration=40),
                    protocols=[label],
                    seeds=options.seeds,
                    jobs=1,
                ).summary()[label]
                for engine in ("packet", "fluid")
            ]
            cells = [
                f"{scale * own[key].mean:.2f} ± {scale * (own[key].half_width or 0):.2f}"
                for key, scale in (("delay_mean_s", 1e3), ("loss", 100))
                for own in both
            ]
            print(
                f"| `{label}` | {load}{', failure' * failure} | {' | '.join(cells)} |", flush=True
            )


def fast_geant(_):
    for basis in "intact", "after-events":
        scenario = geant("100 Gbit/s", 0.9, "fluid", failure=True, duration=120, basis=basis)
        scenario["protocols"] = {"trail": {}, **SHORTEST_PATH}
        summary = antroute.run(scenario, seeds=3, jobs=1).summary()
        losses = (f"{label} {100 * own['loss'].mean:.3f}%" for label, own in summary.items())
        print(f"loss at load 0.9 ({basis}): {', '.join(losses)}")
        start = time.perf_counter()
        antroute.run(scenario, protocols=["trail"])
        seconds = time.perf_counter() - start
        print(f"120 s of trail in {seconds:.2f} s: {120 / seconds:.0f} times real time", flush=True)


def kdl(_):
    file = Path(os.environ["ANTROUTE_DATA"], "zoo", "Kdl.gml")
    network = {"topology": file, "capacity": "100G", "default_delay": "1 ms", "engine": "fluid"}
    scenario = {"duration": 60, "network": network, "traffic": {"matrix": "gravity", "load": 0.9}}
    start = time.perf_counter()
    (run,) = antroute.run(scenario, protocols=["trail"]).runs
    seconds, memory = (
        time.perf_counter() - start,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )
    print(f"Kdl: 60 s of trail in {seconds:.0f} s and {memory / 1024:.0f} MB")
    tens = (f"{100 * part.mean():.2f}%" for part in run.trace.loss.reshape(6, -1))
    print(f"loss in each 10 s: {', '.join(tens)}")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "geant": fast_geant, "kdl": kdl}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--protocol", default="ospf,trail,antnet")
    parser.add_argument("--seeds", type=int, default=5)
    chosen = parser.parse_args()
    parts[chosen.part](chosen)
