"""TCP beside ns-2's: `python benchmarks/tcp_peer.py accuracy | speed | memory | theory`.

The first two need `ns` on the PATH (Debian's `ns2`), and `speed` an otherwise idle Linux machine.
"""

import math
import resource
import statistics
import sys
import time

import networkx as nx
import numpy as np
from peers import run_ns2

from antroute import Simulation

SCRIPT = """
remove-all-packet-headers
add-packet-header IP TCP
set ns [new Simulator]
$ns use-scheduler Calendar
$ns rtproto Manual
foreach class {Agent/TCP Agent/TCP/Linux} {
    foreach {key value} {packetSize_ 1460 windowInit_ 10 window_ 100000 minrto_ 0.2
                         ts_option_size_ 0 delay_growth_ true} { $class set $key $value }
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


def simulation(network: dict, traffic: dict, duration: float = 30, **keys: object) -> Simulation:
    protocols = {"static": {"metric": "hops", "multipath": False}}
    table = {"duration": duration, "network": network, "traffic": traffic, "protocols": protocols}
    return Simulation(table | keys)


def ns2(ours: Simulation, agent: str, sink: str = "Sack1/DelAck") -> tuple[float, float, float]:
    """Goodput, mean completion time and CPU seconds, with the same links, paths and demand."""
    net, setup, table = ours.network, ours.setup, ours.scenario.traffic[0]
    pairs, random = setup.traffic.flows, np.random.default_rng(setup.seed)
    if table.endless:
        starts, segments = setup.traffic.sources["start"], 0
    else:
        segments = table.flow_size // 1460
        rate = setup.traffic.demand(net.size, 0, 1).sum() / 8 / table.flow_size
        starts = random.uniform(0, table.stop, random.poisson(rate * table.stop))
        pairs = random.choice(pairs, len(starts), p=pairs["share"])
    arcs = zip(net.source, net.target, net.capacity, net.delay, strict=True)
    routes = np.argwhere(ours.plane.routes)
    flows = zip(pairs["source"], pairs["target"], starts, strict=True)
    script = SCRIPT % {
        "routers": net.size,
        "links": " ".join(str(value) for arc in arcs for value in arc),
        "buffer": setup.buffer.packets,
        "routes": " ".join(f"{net.source[arc]} {net.target[arc]} {end}" for end, arc in routes),
        "flows": " ".join(f"{a} {b} {start} {segments}" for a, b, start in flows),
        "agent": agent,
        "sink": sink,
        "congestion": table.congestion,
        "duration": setup.duration,
    }
    lines = [line.split() for line in run_ns2(script).splitlines()]
    times = [float(line[2]) - float(line[1]) for line in lines if line[:1] == ["done"]]
    if segments and len(times) < 0.999 * len(starts):
        raise RuntimeError(f"ns-2 finished {len(times)} of {len(starts)} flows")
    goodput = 8 * 1460 * float(lines[-1][1]) / setup.duration
    return goodput, statistics.fmean(times or [math.nan]), float(lines[-1][2])


def accuracy() -> None:
    bell, ends = dumbbell()
    peers = [("cubic", "Linux", "Sack1/DelAck"), ("reno", "Sack1", "Sack1/DelAck")]
    print("| Workload | Ours | ns-2's | Ours | ns-2's | Gap |\n|---|---|---|--:|--:|--:|")
    for name, network, traffic in (
        ("dumbbell, endless", bell, ENDLESS | ends | {"flows": 2}),
        ("W3", W3, ENDLESS),
        *(
            (f"{name}, {n} segments", network, routers | {"flow_size": 1460 * n, "load": load})
            for name, network, routers, load in (("dumbbell", bell, ends, 0.8), ("W3", W3, {}, 0.6))
            for n in (8, 60)
        ),
    ):
        short = "load" in traffic
        duration = 30 if not short or network is bell else 8
        stop = (
            {"arrivals": "tcp", "stop": duration - (4 if network is bell else 6.5)} if short else {}
        )
        for congestion, agent, sink in [*peers, *[("reno", "Sack1", "Sack1")] * short]:
            ours = simulation(network, traffic | stop | {"congestion": congestion}, duration)
            goodput, completion, _ = ns2(ours, agent, sink)
            run = ours.run()
            own, peer = (run.completion_mean_s, completion) if short else (run.goodput_bps, goodput)
            cells = (
                f"{x * 1e3:.0f} ms" if short else f"{x / 1e6:,.1f} Mbit/s" for x in (own, peer)
            )
            row = name, congestion, f"{agent}, {sink}", *cells, f"{own / peer - 1:+.1%}"
            print("|", " | ".join(row), "|", flush=True)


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
