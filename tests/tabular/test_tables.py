import bz2
import gzip
import lzma
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antroute.errors import InputError
from antroute.tabular import Field, read_table
from antroute.tabular.fields import CAPACITY, DATE, DELAY, SOURCE, TARGET, TIME
from antroute.tabular.files import read_bytes, read_text

UP = Field("up", "up|state")
TEXT = "time,from,to,Delay (ms),up,remark\n0,Malmö,Besançon,1.1,yes,x\n90,Besançon,Åre,,0,\n"
COLUMNS = {
    "time": [timedelta(0), timedelta(seconds=90)],
    "from": ["Malmö", "Besançon"],
    "to": ["Besançon", "Åre"],
    "Delay (ms)": np.array([1.1, np.nan]),
    "up": [True, False],
    "remark": ["x", None],
}


def check(source):
    table = read_table(source, (TIME, SOURCE, TARGET), (DELAY, CAPACITY, UP))
    assert table.times().tolist() == [0, 90]
    assert table.names(SOURCE) == ["Malmö", "Besançon"]
    assert table.indices(TARGET, ["Åre", "Besançon"].index).tolist() == [1, 0]
    assert np.array_equal(table.numbers(DELAY), [0.0011, np.nan], equal_nan=True)
    assert CAPACITY not in table and np.isnan(table.numbers(CAPACITY)).all()
    assert table.truths(UP).tolist() == [1, 0]
    assert "These columns are not read: remark." in table.assumptions


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *[("a.csv", TEXT.encode(code)) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")],
        ("a.csv", TEXT.replace(",", ";").replace(".", ",").replace("\n", "\r").encode()),
        ("a.csv.gz", gzip.compress(TEXT.encode())),
        ("a.csv.bz2", bz2.compress(TEXT.encode())),
        ("a.csv.xz", lzma.compress(TEXT.encode())),
    ],
    ids=lambda value: str(value)[:10],
)
def test_files_however_they_are_saved(name, data, tmp_path):
    (tmp_path / name).write_bytes(data)
    check(tmp_path / name)


@given(st.text(st.characters(min_codepoint=32, codec="utf-8", exclude_characters="\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "text").write_bytes(f"a,{text}".encode())
    assert read_text(path) == f"a,{text}"


def test_python_objects_and_workbooks_read_as_files_do(tmp_path):
    frame = pd.DataFrame(COLUMNS)
    book = openpyxl.Workbook()
    book.active.append(["About these figures"])
    sheet = book.create_sheet("Changes")
    for row in [["A title"], [], list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]:
        sheet.append([None, *(None if cell != cell else cell for cell in row)])
    book.save(tmp_path / "a.xlsx")
    for source in COLUMNS, frame, frame.set_index(["time", "from"]), tmp_path / "a.xlsx":
        check(source)


def test_a_number_is_never_taken_for_text_with_grouped_digits():
    columns = {"delay_ms": [1.125, 2], "capacity_mbps": ["2,5", "3"]}
    assert read_table(columns, [DELAY, CAPACITY]).numbers(DELAY).tolist() == [0.001125, 0.002]
    columns["delay_ms"] = ["1.125", "2"]
    assert read_table(columns, [DELAY, CAPACITY]).numbers(DELAY).tolist() == [1.125, 0.002]


def test_the_quick_way_to_read_a_number_is_exact():
    figures = [f"{value:.4f}" for value in np.random.default_rng(1).random(300) * 500]
    for title, cells in ("delay_ms", figures), ("delay", [f"{f} ms" for f in figures]):
        read = read_table({title: cells}, [DELAY]).numbers(DELAY)
        assert read.tolist() == [float(Decimal(figure) / 1000) for figure in figures]


@pytest.mark.parametrize(
    "columns",
    [
        {"time": ["00:00", "1:30:00"]},
        {"time": ["12:00 AM", "1:30 am"]},
        {"Time (min)": [0, 90]},
        {"hour": [0, 1.5]},
        {"timestamp": ["2024-02-29T23:00Z", "2024-03-01 01:30+01:00"]},
        {"time": [datetime(2024, 2, 29, 23), datetime(2024, 3, 1, 0, 30)]},
        {"time": ["29.02.2024 23:00", "01.03.2024 00:30"]},
        {"time": ["2/29/2024 11:00 PM", "3/1/2024 12:30 AM"]},
        {"time": ["1/3/2024 08:00", "1/3/2024 09:30"]},
        {"time": ["29 Feb 2024 23:00", "1 Mar 2024 00:30"]},
        {"date": ["2024-02-29", "2024-03-01"], "time": ["23:00", "00:30"]},
    ],
)
def test_times(columns):
    assert read_table(columns, [TIME], [DATE]).times().tolist() == [0, 5400]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"time": ["01/02/2024 10:00", "02/02/2024 10:00"]}, "row 1: time: the day or the month"),
        ({"time": [45352.5, 45352.75]}, "has no unit.*time_days"),
        ({"time": [1, 2], "delay": ["1 ms", "soon"]}, "row 1: delay: 'soon' is not a time"),
        ({"time": [1], "delay_ms": [1], "latency_ms": [2]}, "disagree"),
        ({"time": [1], "delay": [20]}, "20 has no unit"),
        ({"time": [1, 2], "delay": [0]}, "equally long"),
        ({"when": [1]}, "a header that has time"),
    ],
)
def test_errors_name_the_row_and_the_cause(columns, message):
    with pytest.raises(InputError, match=message):
        table = read_table(columns, [TIME], [DELAY])
        table.times(), table.numbers(DELAY)


def test_a_packed_file_is_limited_by_its_unpacked_size(tmp_path):
    (path := tmp_path / "a.gz").write_bytes(packed := gzip.compress(b"0" * 3_000_000))
    with pytest.raises(InputError, match="limit of 2 MB"):
        read_bytes(path, 2_000_000)
    for broken in packed[:-20], packed[:12] + b"\xff" * 50:
        path.write_bytes(broken)
        with pytest.raises(InputError, match="cannot be read"):
            read_bytes(path)
