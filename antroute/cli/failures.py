"""Fail each link in turn, and say which links need more capacity and which demands suffer."""

import argparse
from typing import TYPE_CHECKING, Any

from antroute.cli import batch
from antroute.errors import InputError

if TYPE_CHECKING:
    from antroute.studies.failures.results import FailureAnalysis


def configure(parser: argparse.ArgumentParser) -> None:
    batch.add_scenario(parser, seeds=False)
    add = parser.add_argument_group("cases").add_argument
    add("--target", default="100%", metavar="LOAD", help="that no link should pass (100%%)")
    add("--nodes", action="store_true", help="also fail each router")
    add("--groups", action="store_true", help="also fail each of the scenario's [groups]")
    add("--no-links", action="store_true", help="leave out the single links")
    add("--depth", type=int, default=1, metavar="N", help="2 adds every pair of failures")
    add("--no-optimum", action="store_true", help="leave out the best possible routing")
    add("--all-optima", action="store_true", help="find it for every case, however long it takes")
    add = parser.add_argument_group("what to print").add_argument
    add("--top", type=int, metavar="N", help="how many rows of each table (5; 20 for those below)")
    add("--link", nargs=2, metavar=("FROM", "TO"), help="the demands that cross this link")
    add("--pair", nargs=2, metavar=("FROM", "TO"), help="the cases that hurt this demand")
    add("--case", metavar="NAME", help="the demands that this case hurts; its rank will do")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.studies.failures.analysis import failures

    if options.top is not None and options.top < 1:
        raise InputError(f"--top {options.top}: give how many rows to print, 1 or more")
    cases = {key: getattr(options, key) for key in ("target", "nodes", "groups", "depth")}
    optimum = "all" if options.all_optima else not options.no_optimum
    result = batch.perform(failures, options, links=not options.no_links, optimum=optimum, **cases)
    if not (options.link or options.pair or options.case):
        return batch.conclude(result, options, top=options.top or 5)
    batch.draw(result.folder, options)  # or the page would disagree with the new tables
    return _explain(result, options)


def _explain(result: "FailureAnalysis", options: argparse.Namespace) -> dict[str, Any]:
    """The demands or cases behind one link, pair or case, under the first computed protocol."""
    from antroute.cli.terminal import say, show
    from antroute.report.text.failures_tables import demand_table
    from antroute.studies.failures.tables import computed_protocol, crossing_rows, harm_rows

    if options.link and options.pair:
        raise InputError("give --link or --pair, not both")
    label = computed_protocol(result)
    if options.link:
        rows = crossing_rows(result, label, options.link[0], options.link[1], options.case)
    else:
        rows = harm_rows(result, label, options.case, options.pair)
    if not options.json:
        top, ends = options.top or 20, " → ".join(options.link or options.pair or ())
        case = rows[0]["case"] if rows else ""
        if options.pair:
            title, first = f"The cases that hurt {ends}", "case"
        else:
            title, first = (
                f"The demands {f'on {ends}' if ends else 'hurt'} in the case {case}",
                "pair",
            )
        show(demand_table(result, f"{title}, under {label}", rows[:top], first))
        say(f"{min(top, len(rows)):,} of {len(rows):,} are shown." if rows else "There are none.")
    return {"protocol": label, "rows": rows}
