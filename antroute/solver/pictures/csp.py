"""An assignment: each variable's value among those of its domain."""

from typing import cast

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.csp.problem import Satisfaction

_KINDS = {"outside": "white", "domain": "#e2e2e2", "value": PALETTE[1], "unresolved": PALETTE[0]}


def draw(result: SolveResult) -> Figure:
    """A column for each variable. It is unresolved if it has no value, or breaks a constraint."""
    problem, answer = cast(Satisfaction, result.problem), result.solution
    domains = problem.domains
    troubled = {name for constraint in problem.broken(answer) for name in constraint.scope}
    cells = np.zeros((max(map(len, domains.values())), len(domains)), np.uint8)
    for column, (name, domain) in enumerate(domains.items()):
        cells[: len(domain), column] = 1 if name in answer else 3
        if name in answer:
            cells[domain.index(answer[name]), column] = 3 if name in troubled else 2
    with figure(9, 4.5) as fig:
        axes = fig.subplots()
        colours = ListedColormap(list(_KINDS.values()))
        axes.imshow(
            cells, colours, vmin=0, vmax=3, aspect="auto", origin="lower", interpolation="none"
        )
        names, every = list(map(str, domains)), 1 + len(domains) // 45
        axes.set_xticks(range(len(names))[::every], names[::every], rotation=90, fontsize=7)
        values, *others = set(domains.values())
        labels, every = range(len(cells)) if others else values, 1 + len(cells) // 20
        axes.set_yticks(range(len(cells))[::every], list(map(str, labels[::every])))
        axes.set(xlabel="variable", ylabel="place in its domain" if others else "value")
        axes.set_title(f"{problem.name}: {result.details['status']}")
        keys = [Patch(color=colour, label=kind) for kind, colour in list(_KINDS.items())[1:]]
        fig.legend(handles=keys, loc="outside lower center", ncols=3)
    return fig
