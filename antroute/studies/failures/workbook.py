"""An analysis as one Excel workbook, with a sheet for each table."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.tables import Row

# How a column is shown, by the end of its name. Its cells hold the same values as the CSV file's.
_FORMATS = {
    ("_bps",): '[>=1E9]#,##0.0#,,," Gbit/s";[>=1E6]0.0#,," Mbit/s";0.0#," kbit/s"',
    ("utilisation", "loss", "target"): "0.0%",
    ("availability", "left_out"): "0.00000%",
    ("delay_s",): "0.000000",
    ("_a_year",): "#,##0.0",
}
_MOST_PAIRS = 20_000  # for each protocol
_WIDEST = 48  # characters


def write_workbook(file: Path, tables: Mapping[str, list[Row]], result: FailureAnalysis) -> None:
    """Text is written as text, so that a name such as =A1 is never a formula."""
    from xlsxwriter import Workbook

    summary = [
        {"protocol": label, "target": result.target, "passes": passes}
        | {"availability": result.availability[label]}
        | {"probability_left_out": result.probability_left_out}
        for label, passes in result.passes.items()
    ]
    assumptions = [{"assumption": text} for text in result.assumptions]
    if (each := len(pairs := tables["pairs"]) // len(result.protocols)) > _MOST_PAIRS:
        largest = [row for number, row in enumerate(pairs) if number % each < _MOST_PAIRS]
        tables = {**tables, "pairs": largest}
        assumptions.append({"assumption": f"Only the largest {_MOST_PAIRS:,} pairs are listed."})
    data = BytesIO()

    with Workbook(data, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        looks = {ends: book.add_format({"num_format": code}) for ends, code in _FORMATS.items()}
        for name, rows in {"summary": summary, **tables, "assumptions": assumptions}.items():
            if not rows:
                continue
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            for column, key in enumerate(rows[0]):
                texts = (own for row in rows[:200] if isinstance(own := row[key], str))
                width = min(max(map(len, [key, *texts])) + 4, _WIDEST)
                look = next((look for ends, look in looks.items() if key.endswith(ends)), None)
                sheet.set_column(column, column, width, look)
            sheet.write_row(0, 0, list(rows[0]), bold)
            for number, row in enumerate(rows, 1):
                sheet.write_row(number, 0, list(row.values()))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), len(rows[0]) - 1)
    file.write_bytes(data.getvalue())
