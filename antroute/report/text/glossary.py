"""What the reports' words mean. A page explains each where it stands."""

from antroute.report.text.measures import OF_EVENT, OF_RUN
from antroute.report.text.tables import BEST
from antroute.results.comparison import Comparison

# For each cause of a drop: its heading, and its meaning.
CAUSES = {
    "queue": ("full queue", "The packet met a port whose buffer was full."),
    "failure": ("dead link", "The packet was on a failed link before its router had noticed."),
    "port_down": ("closed port", "The routes still led to a link that was known to be down."),
    "link_loss": ("lossy link", "The packet died on a link that was lossy or had failed silently."),
    "no_route": ("no route", "The packet met a router with no route to its destination."),
    "hop_limit": ("hop limit", "The packet had crossed too many links, as in a loop."),
    "ttl": ("too old", "The packet had travelled for longer than its time to live."),
    "window": ("full window", "The packet’s source had too many packets waiting already."),
}

TERMS = {
    **{measure.heading: measure.meaning for measure in (*OF_RUN.values(), *OF_EVENT.values())},
    **dict(CAUSES.values()),
    BEST: "What the best routing for that one measure would achieve, knowing the whole network "
    "and its traffic. For delay it is the best fixed split that loses nothing.",
    "never": "It had not happened by the end of the event.",
    "seed": "One repetition, with its own random traffic. For a seed, every protocol meets the "
    "same packets and the same failures.",
    "95% interval": "The range that holds the true mean with 95% confidence, given how the seeds "
    "vary. More seeds narrow it.",
    "clearly": "A difference is clear if its 95% interval, taken seed by seed, leaves out zero.",
    "warm-up": "The start of a run, in which routes settle. It counts in no total.",
    "trail": "The pheromone that ants have laid on a router’s port toward one destination. "
    "It is also the name of antroute’s own protocol.",
    "evaporation": "How fast trails fade, per second. At 0 they are never forgotten.",
    "cut off": "Traffic that has no path left, which no routing can deliver.",
    "bottleneck": "The link direction with the highest load.",
    "red cross": "A link that is down, whether or not the routers know it.",
}

# What differs in results that were stored in format 1.
FORMAT_1 = {
    "peak load": "The traffic that the routes offered to the busiest link, as a share of its "
    "capacity. In these older results it is the mean of five samples, taken before the network "
    "first changes or, for an event, in its second half.",
    "recovery": "The time from the event until loss is back within one percentage point of what "
    "it was. In these older results a link may still be overloaded.",
}


def terms_of(*points: Comparison) -> dict[str, str]:
    """The meanings that are particular to these results."""
    return FORMAT_1 if any(point.stored_format == 1 for point in points) else {}
