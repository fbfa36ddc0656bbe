"""The fluid engine: how closely it follows the packet engine, and how fast it runs.

python benchmarks/fluid.py accuracy [--protocol A,B] [--seeds N]
python benchmarks/fluid.py long-steps [--protocol A,B]
ANTROUTE_DATA=DIR python benchmarks/fluid.py speed
"""

import argparse
import os
import time
from pathlib import Path

import antroute


def geant(capacity, load, engine, *, failure, duration):
    event = {"at": duration / 2, "link": "busiest", "duration": duration / 4}
    return {
        "duration": duration,
        "warmup": duration / 4,
        "network": {"topology": "sndlib/geant", "capacity": capacity, "engine": engine},
        "traffic": {"matrix": "topology", "load": load},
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


def long_steps(options):
    """300 routers, where the usual step is 54 ms, through a failure."""
    print("| protocol | mean delay, ms: packet | fluid | loss, %: packet | fluid |")
    scenario = geant("50 Mbit/s", 0.8, "packet", failure=True, duration=16)
    scenario |= {"traffic": {"matrix": "gravity", "load": 0.8, "sizes": "fixed"}}
    scenario["network"]["topology"] = "gabriel/300/0"
    for label in options.protocol.split(","):
        both = [
            antroute.run(scenario, protocols=[label], settings={"network.engine": engine}).runs[0]
            for engine in ("packet", "fluid")
        ]
        delays, losses = (
            (f"{1e3 * r.delay_mean_s:.2f}" for r in both),
            (f"{100 * r.loss:.3f}" for r in both),
        )
        print(f"| `{label}` | {' | '.join([*delays, *losses])} |", flush=True)


def speed(_):
    """Simulated seconds of `trail` for each CPU second, from its start but without set-up."""
    fast = {"capacity": "100 Gbit/s", "default_delay": "1 ms", "engine": "fluid"}
    gravity = {"matrix": "gravity", "load": 0.5}
    day = [gravity | {"spread": 0.3, "start": 900 * n, "stop": 900 * (n + 1)} for n in range(96)]
    cases = {
        "compiling": ("nsfnet", gravity, 1),
        "500 routers": ("gabriel/500/0", gravity, 30),
        "Kdl": (Path(os.environ["ANTROUTE_DATA"], "zoo", "Kdl.gml"), gravity, 30),
        "a day of 96 matrices on GEANT": ("sndlib/geant", day, 86_400),
    }
    for name, (topology, traffic, duration) in cases.items():
        network = fast | {"topology": topology}
        scenario = {"duration": duration, "network": network, "traffic": traffic}
        simulation, began = antroute.Simulation(scenario, "trail"), time.process_time()
        simulation.run_until()
        seconds = time.process_time() - began
        print(f"{name}: {seconds:.1f} s, {duration / seconds:.1f} × real time", flush=True)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "long-steps": long_steps, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--protocol", default="ospf,trail,antnet")
    parser.add_argument("--seeds", type=int, default=5)
    chosen = parser.parse_args()
    parts[chosen.part](chosen)
