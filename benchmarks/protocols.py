"""Each protocol's CPU time as the network grows: `python benchmarks/protocols.py`."""

import time

import antroute
from antroute.engine.simulation import Simulation
from antroute.protocols.registry import BUILT_IN
from antroute.study.experiment import Experiment

ROUTERS = 50, 500


def seconds(protocol: str, routers: int) -> float:
    """Setting the routers up and simulating, with every measurement, but without the bounds."""
    topology = f"regular:nodes={routers},degree=4"
    scenario = {
        "duration": "2 s",
        "network": {"topology": topology, "capacity": "10 Mbit/s", "delay": "2 ms"},
        "traffic": {"rate": f"{routers} Mbit/s"},
        "events": {"at": "1 s", "link": "busiest"},
    }
    experiment = Experiment(antroute.load_scenario(scenario, protocols=[protocol]))
    setup = experiment.setup(1)
    began = time.process_time()
    Simulation(setup, *experiment.protocols[protocol]).run()
    return time.process_time() - began


if __name__ == "__main__":
    print(f"| Seconds | {ROUTERS[0]} routers | {ROUTERS[1]} routers | Growth |\n|---|--:|--:|--:|")
    for protocol in BUILT_IN:
        seconds(protocol, 6)  # compile
        small, large = (seconds(protocol, routers) for routers in ROUTERS)
        print(f"| `{protocol}` | {small:.2f} | {large:.2f} | {large / small:.0f}× |", flush=True)
