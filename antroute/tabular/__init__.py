"""One front end for every table that antroute reads, from a file, a DataFrame or a dictionary.

`files` turns a file into text, `sheets` finds the table in it, `fields` says what a column's title
means, `numerals` reads numbers as people write them, and `table` hands out whole columns.
"""

from antroute.tabular.fields import Field
from antroute.tabular.sheets import Sheets, is_table, read_table
from antroute.tabular.table import Table

__all__ = ["Field", "Sheets", "Table", "is_table", "read_table"]
