"""Each protocol's CPU time as the network grows: `python benchmarks/protocols.py`."""

import time

import antroute
from antroute.engine.simulator import Simulator
from antroute.protocols.registry import BUILT_IN
from antroute.scenario.resolved import ResolvedScenario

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
    resolved = ResolvedScenario(antroute.load_scenario(scenario, protocols=[protocol]))
    setup = resolved.setup(1)
    began = time.process_time()
    Simulator(setup, *resolved.protocols[protocol]).run()
    return time.process_time() - began


if __name__ == "__main__":
    print(f"| Seconds | {ROUTERS[0]} routers | {ROUTERS[1]} routers | Growth |\n|---|--:|--:|--:|")
    for protocol in BUILT_IN:
        seconds(protocol, 6)  # compile
        small, large = (seconds(protocol, routers) for routers in ROUTERS)
        print(f"| `{protocol}` | {small:.2f} | {large:.2f} | {large / small:.0f}× |", flush=True)
