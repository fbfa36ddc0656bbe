"""The sizes of TCP flows: a name, one size, or a table of sizes and their shares."""

import math
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from antroute import units
from antroute.errors import InputError, located
from antroute.network.traffic import Sizes
from antroute.network.transfers import LARGEST_WAN_FLOW, wide_area
from antroute.tabular import Field, numerals
from antroute.tabular.sheets import Sheets, has_fields, is_table
from antroute.tabular.table import Table

SIZE = Field("size", "(?:flow )?size|(?=bytes)", units.size_bits, ("bytes", "kB"))
SHARE = Field("share", "share|weight|probability|fraction|frequency|count|flows", units.share)
CUMULATIVE = Field("cumulative", "cdf|cumulative(?: share| probability)?", units.share)
STEPS = 32  # sizes that stand for the range between two points of a cumulative distribution
LARGEST = 1e15  # bytes


def load_sizes(source: Any, base: Path) -> tuple[Sizes, list[str], list[Path]]:
    """The distribution, a sentence for each thing assumed of it, and the file that held it."""
    if is_table(source):
        return *_read(source), []
    word = str(source).strip().lower()
    if word == "wan":
        cut = f'flow_size = "wan" leaves out flows of more than {LARGEST_WAN_FLOW / 1e6:g} MB.'
        return wide_area(), [cut], []
    if word == "unlimited":
        return Sizes.of([math.inf], [1]), [], []
    if (path := base / Path(str(source)).expanduser()).is_file():
        with located(path):
            return *_read(path), [path]
    if not word[:1].isdigit() or path.suffix[1:].isalpha():
        raise InputError(
            f'there is no file {path}; give one, a size such as "1 MB", "wan" or "unlimited"'
        )
    if not 1 <= (size := units.size_bits(source) / 8) <= LARGEST:
        raise InputError(f'give from 1 byte to 1,000 TB, or "unlimited", not {source!r}')
    return Sizes.of([size], [1]), [], []


def _read(source: Any) -> tuple[Sizes, list[str]]:
    sheets = Sheets(source)
    table = sheets.headed(partial(has_fields, [SIZE])) or _headless(sheets)
    table.select([SIZE], [SHARE, CUMULATIVE])
    if table.unread and not (SHARE in table or CUMULATIVE in table):
        table.note("With no column named share or cumulative, each row is one flow's size.")
    sizes = table.numbers(SIZE) / 8
    table.refuse(~((sizes >= 0) & (sizes <= LARGEST)), "give a size from 0 to 1,000 TB")
    field = CUMULATIVE if CUMULATIVE in table and SHARE not in table else SHARE
    shares = table.numbers(field) if field in table else np.ones(len(table))
    table.refuse(~(shares >= 0), f"its {field.name} must be a number, 0 or more")
    if not shares.any():
        raise InputError("no size has a share above 0; add a row for each size")
    if field is SHARE:
        return Sizes.of(sizes, shares), table.assumptions
    order = np.lexsort((shares, sizes))
    sizes, shares = sizes[order], np.diff(shares[order], prepend=0)
    table.refuse((shares < 0)[np.argsort(order)], "the cumulative share falls; make it rise")
    table.note("Flow sizes are spread evenly between the points of the cumulative distribution.")
    lows = np.append(sizes[0], sizes[:-1])
    between = lows[:, None] + np.outer(sizes - lows, np.arange(0.5, STEPS) / STEPS)
    return Sizes.of(between.ravel(), shares.repeat(STEPS)), table.assumptions


def _headless(sheets: Sheets) -> Table:
    """Sizes alone, or beside shares. Those are cumulative if they rise to exactly 1 or 100."""

    def has_figures(count: int, cells: list[str]) -> bool:
        return len(cells) == count and all(map(numerals.is_figure, cells))

    table = sheets.bare(partial(has_figures, 2)) or sheets.bare(partial(has_figures, 1))
    if table is None or re.fullmatch(r"(\d{1,3}[, ]\d{3}\s+)+", sheets.text + "\n"):  # thousands?
        raise InputError("its columns are unclear; start it with the header size, or size,share")
    table.header[0] = SIZE.name
    if len(table.header) == 2:
        shares = table.grid([1], SHARE)[:, 0]
        rising = shares[0] < shares[-1] in (1, 100) and (np.diff(shares) >= 0).all()
        table.header[1] = (CUMULATIVE if rising else SHARE).name
    return table
