"""Every measure that a report shows, in one place.

A line here gives one of the results' `METRICS` its column in the tables, its entry in the glossary,
and its panel in a sweep's figures. A measure that no run has is left out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from antroute.results.comparison import Comparison
from antroute.results.statistics import Estimate, estimate

LOSS, DELAY, EXCESS, PEAK = "loss", "delay_mean_s", "excess_delay", "peak_utilisation"


@dataclass(frozen=True)
class Measure:
    heading: str
    unit: str  # as `numbers.written` takes it
    meaning: str
    main: bool = False  # in the main table, rather than the one beneath it
    judged: bool = False  # findings rank the protocols by it, in this table's order
    more_is_better: bool = False


GOODPUT, COMPLETION = "goodput_bps", "completion_mean_s"
OF_TCP = {
    COMPLETION: Measure(
        "mean completion time",
        "s",
        "The time from a TCP flow’s start until its last byte has arrived. A flow that is "
        "unfinished when the run ends counts with its time so far.",
        main=True,
        judged=True,
    ),
    "completion_p99_s": Measure(
        "99% completion time", "s", "99 in 100 TCP flows took no longer than this.", main=True
    ),
    "slowdown_mean": Measure(
        "slowdown",
        "",
        "A flow’s completion time over what it would be on the empty network, averaged over flows.",
        main=True,
    ),
    "slowdown_p99": Measure("99% slowdown", "", "99 in 100 flows were slowed no more than this."),
    "unfinished": Measure(
        "unfinished", "%", "The share of flows that had not finished when the run ended.", main=True
    ),
    GOODPUT: Measure(
        "goodput",
        "bit/s",
        "The data that TCP delivered in order each second, without headers or duplicates.",
        main=True,
        more_is_better=True,
    ),
    "fairness": Measure(
        "fairness",
        "",
        "Jain’s index of the endless flows’ goodput. It is 1 if they all get the same.",
        main=True,
        more_is_better=True,
    ),
    "retransmitted": Measure(
        "retransmitted", "%", "The share of TCP’s segments that had been sent before.", main=True
    ),
    "spurious": Measure(
        "needless", "%", "The share of TCP’s segments whose data had already arrived."
    ),
}

# Loss comes before delay, which dropping packets flatters.
OF_RUN = OF_TCP | {
    LOSS: Measure(
        "loss", "%", "The share of the packets sent that were dropped.", main=True, judged=True
    ),
    DELAY: Measure(
        "mean delay",
        "s",
        "The mean time from source to destination. Only delivered packets count, so a protocol "
        "that drops packets can seem quick.",
        main=True,
        judged=True,
    ),
    EXCESS: Measure(
        "excess delay",
        "%",
        "How far the mean delay is above the best possible. Dropping packets, or watching the "
        "queues, can take it below zero.",
        main=True,
    ),
    PEAK: Measure(
        "peak load",
        "%",
        "The most traffic that the routes offered to any link, as a share of its capacity, in any "
        "2 seconds of the time measured. A briefer state between two events is measured on its "
        "own. Past 100% the link cannot carry it all.",
        main=True,
    ),
    "delay_p99_s": Measure(
        "99% delay", "s", "99 in 100 delivered packets arrived within this time.", main=True
    ),
    "overhead": Measure(
        "overhead",
        "%",
        "The share of all the links’ capacity that ants and other routing messages took.",
        main=True,
    ),
    "throughput_bps": Measure(
        "throughput", "bit/s", "The data delivered in each second.", more_is_better=True
    ),
    "hops_mean": Measure("mean hops", "", "How many links a delivered packet crossed."),
    "stretch": Measure(
        "stretch",
        "",
        "The links that packets crossed, over the fewest that they needed on the intact network. "
        "At 1, every packet took a path of fewest hops.",
    ),
    "looped": Measure("looped", "%", "The share of packets that came to some router twice."),
    "reordered": Measure(
        "reordered", "%", "The share of delivered packets that a later one of their flow overtook."
    ),
    "churn": Measure(
        "churn",
        "%",
        "The share of the forwarded traffic that the routes move to another port in each second. "
        "Routes that stand still have none.",
    ),
}

# The fields of an `Incident`. The terminal shows the main ones.
OF_EVENT = {
    "lost": Measure(
        "packets lost", "packets", "The packets dropped during the event, anywhere.", main=True
    ),
    "lost_unnoticed": Measure(
        "unnoticed",
        "packets",
        "Of the packets lost, those that a dead link took before any router could notice it.",
    ),
    PEAK: OF_RUN[PEAK],
    DELAY: replace(OF_RUN[DELAY], main=False),
    "recovery_s": Measure(
        "recovery",
        "s",
        "The time from the event until loss is back within one percentage point of what it was, "
        "and no link is overloaded.",
        main=True,
    ),
    "adaptation_s": Measure(
        "adaptation",
        "s",
        "The time from the event until the protocol has recovered, and its mean delay is also "
        "within 25% of the best possible.",
        main=True,
    ),
    "stall_s": Measure(
        "longest stall",
        "s",
        "The longest that a TCP flow then went without progress, after it lost a packet to "
        "anything but a full queue.",
        main=True,
    ),
}
SETTLING = ("recovery_s", "adaptation_s")  # None means never


def by_seed(point: Comparison, name: str) -> dict[str, dict[int, float | None]]:
    """A measure's values by protocol and seed."""
    return {
        label: {run.seed: getattr(run, name) for run in point.runs_of(label)}
        for label in point.protocols
    }


def mean(point: Comparison, label: str, name: str) -> Estimate:
    return estimate(getattr(run, name) for run in point.runs if run.protocol == label)


def measured(points: Iterable[Comparison]) -> dict[str, Measure]:
    """The measures that some run has. Loss and delay always count."""
    runs = [run for point in points for run in point.runs]
    known = {
        name: measure
        for name, measure in OF_RUN.items()
        if name in (LOSS, DELAY) or any(getattr(run, name) is not None for run in runs)
    }
    if GOODPUT in known:  # TCP fills queues by design, so the packets' own measures say less
        known[GOODPUT] = replace(known[GOODPUT], judged=COMPLETION not in known)
        for name in known.keys() & {DELAY, "delay_p99_s", PEAK}:
            known[name] = replace(known[name], main=False)
    return known
