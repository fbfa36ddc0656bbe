"""Topologies known by name: those of the AntNet paper, and TopoHub's."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PAPER = "Di Caro and Dorigo's AntNet paper (JAIR 9, 1998)"

BUILT_IN = ("nsfnet", "nttnet", "simplenet")
DOUBTFUL_DELAYS = {
    "nsfnet": f"{_PAPER} gives NSFNET's delays only as 4 to 20 ms; these per-link values are "
    "unverified.",
    "nttnet": f"{_PAPER} gives NTTnet's delays only as about 1 to 5 ms; 2.5 ms on every link is a "
    "placeholder. The links are those of OMNeT++'s Net60 sample, which has the paper's counts.",
    "sndlib/india35": "SNDlib's positions for india35 are read as degrees, though they do not lie "
    "in India; delays from them are only nominal.",
}
REDUCED_ZOO = (
    "This is TopoHub's reduced copy of the Topology Zoo's network. It has no parallel links and no "
    "routers without coordinates, so it may have fewer links and more bridges than the Zoo's file."
)


@cache
def catalogue() -> dict[str, Path]:
    """The file behind each name."""
    files = {name: Path(__file__).with_name("data") / f"{name}.csv" for name in BUILT_IN}
    if (topohub := find_spec("topohub")) and topohub.origin:
        root = Path(topohub.origin).with_name("data")
        start = len(root.parts)
        files |= {"/".join(path.parts[start:])[:-5]: path for path in root.rglob("*.json")}
    return files
