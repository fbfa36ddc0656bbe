"""Redraw the ready scenarios' figures in this folder: `make plots`."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import antroute
from antroute import plots, report
from antroute.report.pages import evaporation
from antroute.report.style import png
from antroute.study.scenario import ready_scenarios

FOLDER = Path(__file__).parent


def save(name: str, figure: Figure) -> None:
    """With a palette, which makes the file a third of the size."""
    image = Image.open(BytesIO(png(figure))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(FOLDER / f"{name}.png", optimize=True)


def main() -> None:
    geant = antroute.run("geant")
    for draw in plots.over_time, plots.delays, plots.link_load, plots.trails:
        save(f"geant-{draw.__name__.replace('_', '-')}", draw(geant))
    report.gif(geant, FOLDER / "geant-replay.gif")
    print(geant, end="\n\n")

    for name in ready_scenarios():
        if name.startswith("classic/"):
            result = antroute.run(name)
            save(name.replace("/", "-"), plots.over_time(result))
            print(result, end="\n\n")

    study = antroute.evaporation("classic/late-shortcut", seeds=3)
    for name, figure in evaporation.figures(study).items():
        save(f"evaporation-{name}", figure)
    print(study)


if __name__ == "__main__":
    main()
