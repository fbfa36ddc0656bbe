"""TCP beside ns-2's: `python benchmarks/tcp_peer.py accuracy | speed | memory | theory`.

The first two need `ns` on the PATH (Debian's `ns2`), and `speed` an otherwise idle Linux machine.
"""

import math
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import repeat

import networkx as nx
import numpy as np
from peers import run_ns2

from antroute import Simulation

SCRIPT = """
remove-all-packet-headers
add-packet-header Flags IP TCP
set ns [new Simulator]
$ns use-scheduler Calendar
$ns rtproto Manual
foreach class {Agent/TCP Agent/TCP/Linux} {
    foreach {key value} {packetSize_ 1460 windowInit_ 10 window_ 100000 minrto_ 0.2
                         rtxcur_init_ 1 ts_option_size_ 0} { $class set $key $value }
}
Agent/TCPSink/Sack1/DelAck set interval_ 40ms
for {set i 0} {$i < %(routers)s} {incr i} { set node($i) [$ns node] }
foreach {a b capacity delay} {%(links)s} {
    $ns simplex-link $node($a) $node($b) $capacity $delay DropTail
    $ns queue-limit $node($a) $node($b) %(buffer)s
}
foreach {a b target} {%(routes)s} {
    [$node($a) get-module Manual] add-route $target [[$ns link $node($a) $node($b)] head]
}
Class Stopwatch -superclass Application
Stopwatch instproc recv {bytes} {
    global ns; $self instvar left start
    if {[incr left -$bytes] <= 0} { puts "done $start [$ns now]" }
}
set endless {}
foreach {a b start segments} {%(flows)s} {
    set tcp [new Agent/TCP/%(agent)s]; $ns attach-agent $node($a) $tcp
    set sink [new Agent/TCPSink/%(sink)s]; $ns attach-agent $node($b) $sink
    $ns connect $tcp $sink
    if {"%(agent)s" == "Linux"} { $ns at 0 "$tcp select_ca %(congestion)s" }
    if {$segments} {
        set watch [new Stopwatch]; $watch attach-agent $sink; $ns at 0 "$watch start"
        $watch set left [expr {$segments * 1500}]; $watch set start $start
    } else { lappend endless $tcp; set segments 1000000000 }
    $ns at $start "$tcp advanceby $segments"
}
proc finish {} {
    global endless began
    set total 0; foreach tcp $endless { incr total [$tcp set ack_] }
    puts "total $total [expr {[cpu] - $began}]"; exit 0
}
$ns at 0.000001 {set began [cpu]}
$ns at %(duration)s finish
$ns run
"""
ENDLESS = {"arrivals": "tcp", "flow_size": "unlimited"}
W3 = {"topology": "nsfnet", "capacity": 1e8, "delay": 0.01, "buffer": 250}


def dumbbell() -> tuple[dict, dict]:
    """Four senders and a receiver, with round trips of 44 to 104 ms. Gives the routers too."""
    graph = nx.Graph()
    for sender in range(4):
        graph.add_edge(f"s{sender}", "left", capacity=1e9, delay=0.001 + 0.01 * sender)
    graph.add_edge("left", "right", capacity=5e7, delay=0.02)
    graph.add_edge("right", "t", capacity=1e9, delay=0.001)
    ends = {"sources": [f"s{sender}" for sender in range(4)], "targets": ["t"]}
    return {"topology": graph, "buffer": 200}, ends


def simulation(network: dict, traffic: object, duration: float = 30, **keys: object) -> Simulation:
    protocols = {"static": {"metric": "hops", "multipath": False}}
    table = {"duration": duration, "network": network, "traffic": traffic, "protocols": protocols}
    return Simulation(table | keys)


def flows_of(ours: Simulation) -> Iterator[tuple[int, int, float, int]]:
    """Source, target, start and segments. Short flows are drawn afresh; endless ones have 0."""
    random = np.random.default_rng(ours.setup.seed)
    for number, table in enumerate(ours.scenario.traffic):
        traffic = ours.resolved.table_traffic(number, ours.setup.seed)
        pairs, starts, segments = traffic.flows, traffic.sources["start"], 0
        if not table.endless:
            count = random.poisson(table.rate / 8 / table.flow_size * (table.stop - table.start))
            starts, segments = (
                random.uniform(table.start, table.stop, count),
                table.flow_size // 1460,
            )
            pairs = random.choice(pairs, count, p=pairs["share"])
        yield from zip(pairs["source"], pairs["target"], starts, repeat(segments))


def ns2(ours: Simulation, agent: str, sink: str = "Sack1/DelAck") -> tuple[float, float, float]:
    """Goodput, mean completion time and CPU seconds, with the same links, paths and demand."""
    net, setup, flows = ours.network, ours.setup, list(flows_of(ours))
    arcs = zip(net.source, net.target, net.capacity, net.delay, strict=True)
    routes = np.argwhere(ours.plane.routes)
    script = SCRIPT % {
        "routers": net.size,
        "links": " ".join(str(value) for arc in arcs for value in arc),
        "buffer": setup.buffer.packets,
        "routes": " ".join(f"{net.source[arc]} {net.target[arc]} {end}" for end, arc in routes),
        "flows": " ".join(str(value) for flow in flows for value in flow),
        "agent": agent,
        "sink": sink,
        "congestion": ours.scenario.traffic[0].congestion,
        "duration": setup.duration,
    }
    lines = [line.split() for line in run_ns2(script).splitlines()]
    times = [float(line[2]) - float(line[1]) for line in lines if line[:1] == ["done"]]
    if len(times) < 0.999 * (short := sum(segments > 0 for *_, segments in flows)):
        raise RuntimeError(f"ns-2 finished {len(times)} of {short} flows")
    acked, seconds = next(map(float, line[1:]) for line in lines if line[:1] == ["total"])
    goodput = 8 * 1460 * acked / setup.duration
    return goodput, statistics.fmean(times or [math.nan]), seconds


def accuracy() -> None:
    bell, ends = dumbbell()
    print("| Goodput, Mbit/s | Ours | ns-2 | Gap |\n|---|--:|--:|--:|")
    for name, network, keys in ("dumbbell", bell, ends | {"flows": 2}), ("W3", W3, {}):
        for congestion, agent in ("cubic", "Linux"), ("reno", "Sack1"):
            ours = simulation(network, ENDLESS | keys | {"congestion": congestion})
            peer, own = ns2(ours, agent)[0] / 1e6, ours.run().goodput_bps / 1e6
            print(f"| {name}, {congestion} | {own:,.1f} | {peer:,.1f} | {own / peer - 1:+.1%} |")
    print("\n| Completion, ms | CUBIC | Reno | ns-2 | ns-2, delayed ACKs |\n|---|--:|--:|--:|--:|")
    for segments in 8, 60:
        short = {"arrivals": "tcp", "flow_size": 1460 * segments}
        for name, network, tables in (
            ("dumbbell", bell, [short | ends | {"rate": 4e7, "stop": segments * 0.8}]),
            ("W3", W3, [ENDLESS, short | {"rate": segments * 1.2e6, "start": 5, "stop": 20}]),
        ):
            ours = [
                simulation(network, [table | own for table in tables], tables[-1]["stop"] + 10)
                for own in ({"congestion": "cubic"}, {"congestion": "reno"})
            ]
            peer = [ns2(ours[1], "Sack1", sink)[1] for sink in ("Sack1", "Sack1/DelAck")]
            times = [*(own.run().completion_mean_s for own in ours), *peer]
            print(f"| {name}, {segments} segments |", *(f"{1e3 * time:.0f} |" for time in times))


def speed(rounds: int = 3) -> None:
    ours, peer = [], []
    simulation(W3, ENDLESS, 1).run()  # compile
    for _ in range(rounds):
        w3 = simulation(W3, ENDLESS)
        goodput, _, seconds = ns2(w3, "Sack1")
        peer.append(goodput * 30 / 8e9 / seconds)
        began = time.process_time()
        ours.append(w3.run().goodput_bps * 30 / 8e9 / (time.process_time() - began))
    own, theirs = statistics.median(ours), statistics.median(peer)
    print(f"W3, GB per CPU second: {own:.2f} against {theirs:.2f} for Sack1, {own / theirs:.1f}×")


def memory() -> None:
    run = simulation(W3, {"arrivals": "tcp", "flow_size": "10 kB", "rate": 8.1e8}, 100).run()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{run.flows_finished:,} flows; the process took {megabytes:.0f} MB at most")


def theory() -> None:
    """Reno's constant in Mathis's formula, on a path of 100 ms that loses packets at random."""
    line = {"topology": nx.path_graph(2), "capacity": 1e9, "delay": 0.05, "buffer": 100_000}
    traffic = ENDLESS | {"congestion": "reno", "sources": ["0"], "targets": ["1"], "flows": 4}
    for loss in 1e-4, 1e-3, 1e-2:
        lossy = {"at": 0, "kind": "change", "link": [0, 1], "loss": loss}
        run = simulation(line, traffic, 2000, warmup=100, events=[lossy]).run()
        print(f"{loss:.2%}: {run.goodput_bps / 4 / (8 * 1460 / 0.1 / math.sqrt(loss)):.2f}")


if __name__ == "__main__":
    {own.__name__: own for own in (accuracy, speed, memory, theory)}[sys.argv[1]]()
