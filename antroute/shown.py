"""How a result shows itself when asked. These are the only calls from a result to `report`."""


class Shown:
    """A notebook shows its finding and main tables."""

    def _repr_html_(self) -> str:
        from antroute.report import brief

        return brief(self)


class Printed(Shown):
    """It also prints as tables of plain text."""

    def __str__(self) -> str:
        from antroute.report.text.printed import main_tables

        return "\n\n".join(map(str, main_tables(self)))
