"""Real colonies beside the expected-update model."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import PALETTE, figure, legend
from antroute.solver.expectation import Model


def against_model(
    model: Model,
    *,
    iterations: int,
    evaporation: float,
    ants: Sequence[int] = (1, 10, 100),
    seeds: int = 10,
    measure: tuple[Callable[[np.ndarray], float], str] | None = None,
) -> Figure:
    """A panel for each size of colony. `measure` is a function of the trails, and its name."""
    gauge, label = measure or (model.quality, "expected quality")
    times = np.arange(0, iterations + 1, 1 + iterations // 300)
    expected = list(map(gauge, model.run(iterations, evaporation)[times]))
    with figure(1 + 3 * len(ants), 3.8) as fig:
        panels = fig.subplots(1, len(ants), sharey=True, squeeze=False)[0]
        for axes, count in zip(panels, ants, strict=True):
            runs = (model.sample(iterations, evaporation, count, 1 + seed) for seed in range(seeds))
            curves = np.array([list(map(gauge, run[times])) for run in runs])
            one, *_ = axes.plot(times, curves.T, color=PALETTE[0], alpha=0.3, linewidth=0.7)
            lines = axes.plot(times, curves.mean(axis=0), color=PALETTE[0], linewidth=2)
            lines += axes.plot(times, expected, color="black", linestyle="--")
            axes.set(title=f"{count} ant{'s' * (count > 1)}", xlabel="iteration")
        panels[0].set_ylabel(label)
        names = "one run", f"mean of {seeds}", "expected update"
        legend(fig, dict(zip(names, [one, *lines], strict=True)))
    return fig
