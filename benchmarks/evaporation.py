"""The tables of docs/using/evaporation.md: `python benchmarks/evaporation.py age load`."""

import argparse
from collections.abc import Iterable

import antroute
from antroute.report.text.numbers import interval
from antroute.results.comparison import Comparison
from antroute.results.statistics import estimate
from antroute.units import written

RIVALS = {"adaptive": {"kind": "trail", "adaptive": True}, "gallager": {}}


def at_rates(*rates: float) -> dict[str, dict]:
    return {
        f"{rate:g}": {"kind": "trail", "evaporation": rate, "adaptive": False} for rate in rates
    }


def markdown(corner: str, columns: dict[str, dict[str, str]]) -> None:
    def line(cells: Iterable[str]) -> None:
        print(f"| {' | '.join(cells)} |")

    line([corner, *columns])
    line(["---", *["--:"] * len(columns)])
    for row in next(iter(columns.values())):
        line([row, *(column[row] for column in columns.values())])
    print(flush=True)


def age(**how: int) -> None:
    """How long a shortcut goes unused, by how long the trails had been laid when it opened."""
    columns = {}
    for seconds in 10, 30, 100:
        settings = {
            "warmup": seconds / 2,
            "events.at": seconds,
            "duration": 4 * seconds + 80,
            "protocols": at_rates(0, 0.02, 0.2, 2) | RIVALS,
        }
        result = antroute.run("classic/late-shortcut", settings=settings, **how)
        columns[f"{seconds} s"] = {label: _adaptation(result, label) for label in result.protocols}
    markdown("Evaporation, by the trails' age", columns)


def _adaptation(result: Comparison, label: str) -> str:
    times = [run.incidents[0].adaptation_s for run in result.runs_of(label)]
    return f"never in {times.count(None)}" if None in times else interval(estimate(times), "s")


def load(**how: int) -> None:
    """Excess delay on links that never change, under steady and shifting demand."""
    shifting = [{"of": "demand", "amount": 0.3, "period": "15 s"}]
    cases = {
        "GEANT, load 0.5": ("geant", 0.5, []),
        "GEANT, 0.9": ("geant", 0.9, []),
        "GEANT, 0.7, shifting": ("geant", 0.7, shifting),
        "NSFNET, 0.9": ("steady/drifting-costs", 0.9, []),
    }
    columns = {}
    for name, (scenario, share, drift) in cases.items():
        settings = {
            "duration": 60,
            "events": [],
            "drift": drift,
            "traffic.load": share,
            "protocols": at_rates(0, 0.2, 2, 20) | RIVALS,
        }
        summary = antroute.run(scenario, settings=settings, **how).summary()
        columns[name] = {
            label: interval(own["excess_delay"], "%", signed=True)
            + f", {written(own['loss'].mean, '%')} lost" * bool(own["loss"].mean)
            for label, own in summary.items()
        }
    markdown("Evaporation", columns)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (age, load)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for name in options.tables:
        tables[name](seeds=options.seeds, jobs=options.jobs)
