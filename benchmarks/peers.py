"""The same workload in ns-2 and in plain SimPy. Each returns delivered hops per CPU second."""

import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import simpy

from antroute.network.paths import distances, ecmp_routes
from antroute.scenario.resolved import ResolvedScenario

CPU_CLOCK = """
proc cpu {} { set f [open /proc/self/stat]; set s [read $f]; close $f
              return [expr {([lindex $s 13] + [lindex $s 14]) / 100.0}] }
"""
NS2_SCRIPT = """
remove-all-packet-headers
add-packet-header IP RTP
set ns [new Simulator]
$ns use-scheduler Calendar
for {set i 0} {$i < ROUTERS} {incr i} { set node($i) [$ns node] }
foreach {a b capacity delay} {LINKS} {
    $ns duplex-link $node($a) $node($b) $capacity $delay DropTail
    $ns queue-limit $node($a) $node($b) 1000
    $ns queue-limit $node($b) $node($a) 1000
}
foreach {a b gap hops} {FLOWS} {
    set udp [new Agent/UDP]; $ns attach-agent $node($a) $udp
    set sink [new Agent/LossMonitor]; $ns attach-agent $node($b) $sink
    $ns connect $udp $sink
    lappend sinks $sink $hops
    # The manual's recipe for a Poisson source: bursts of one packet.
    set source [new Application/Traffic/Exponential]
    $source set packetSize_ 512; $source set burst_time_ 0
    $source set idle_time_ $gap; $source set rate_ 1e15
    $source attach-agent $udp
    $ns at 0 "$source start"
}
proc finish {} {
    global sinks began
    set seconds [expr {[cpu] - $began}]; set total 0
    foreach {sink hops} $sinks { incr total [expr {[$sink set npkts_] * $hops}] }
    puts "$total $seconds"; exit 0
}
$ns at 0.000001 {set began [cpu]}
$ns at DURATION finish
$ns run
"""


def _flows(resolved: ResolvedScenario) -> Iterator[tuple[int, int, float]]:
    """Source, target and mean seconds between packets."""
    demand = resolved.traffic(1).demand(resolved.network.size, 0, 1)
    for source, target in np.argwhere(demand).tolist():
        yield source, target, 4096 / demand[source, target]


def run_ns2(script: str) -> str:
    """What a script prints. It may call `cpu` for the CPU seconds so far."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "workload.tcl")).write_text(CPU_CLOCK + script)
        return subprocess.run(["ns", file], capture_output=True, text=True, check=True).stdout


def ns2(resolved: ResolvedScenario, duration: float) -> float:
    net = resolved.network
    hops = distances(net, np.ones(net.arcs)).astype(int)
    links = (f"{net.source[a]} {net.target[a]} {net.capacity[a]} {net.delay[a]}" for a in net.links)
    flows = (f"{a} {b} {gap} {hops[b, a]}" for a, b, gap in _flows(resolved))
    script = NS2_SCRIPT.replace("ROUTERS", str(net.size)).replace("DURATION", str(duration))
    script = script.replace("LINKS", " ".join(links)).replace("FLOWS", " ".join(flows))
    delivered, seconds = map(float, run_ns2(script).split()[-2:])
    expected = duration * sum(hops[b, a] / gap for a, b, gap in _flows(resolved))
    if abs(delivered / expected - 1) > 0.03:
        raise RuntimeError(f"ns-2 delivered {delivered:.0f} hops, not about {expected:.0f}")
    return delivered / seconds


def plain_simpy(resolved: ResolvedScenario, duration: float) -> float:
    """A process for each source and each link, and a timeout for each packet in flight."""
    net, env = resolved.network, simpy.Environment()
    routes = ecmp_routes(net, np.ones(net.arcs))
    ports = [range(net.first[router], net.first[router + 1]) for router in range(net.size)]
    next_arc = [[max(own, key=row.__getitem__) for own in ports] for row in routes]
    queues = [simpy.Store(env) for _ in range(net.arcs)]
    delivered = 0

    def arrive(router: int, target: int, hops: int) -> None:
        nonlocal delivered
        if router == target:
            delivered += hops
        elif len((queue := queues[next_arc[target][router]]).items) < 1000:
            queue.put((target, hops + 1))

    def link(queue: simpy.Store, far: int, service: float, delay: float) -> Iterator[simpy.Event]:
        while True:
            packet = yield queue.get()
            yield env.timeout(service)
            env.timeout(delay, packet).callbacks.append(lambda flight: arrive(far, *flight.value))

    def source(router: int, target: int, gap: float) -> Iterator[simpy.Event]:
        while True:
            yield env.timeout(random.expovariate(1 / gap))
            arrive(router, target, 0)

    arcs = net.target.tolist(), (4096 / net.capacity).tolist(), net.delay.tolist()
    for arguments in zip(queues, *arcs, strict=True):
        env.process(link(*arguments))
    for router, target, gap in _flows(resolved):
        env.process(source(router, target, float(gap)))
    began = time.process_time()
    env.run(duration)
    return delivered / (time.process_time() - began)
