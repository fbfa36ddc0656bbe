"""How a result shows itself when asked. These are the only calls from a result to `report`."""


class Shown:
    """Printing it, or showing it in a notebook, gives its finding and main tables."""

    def __str__(self) -> str:
        from antroute.report import summary

        return str(summary(self))

    def _repr_html_(self) -> str:
        from antroute.report import summary
        from antroute.report.html.markup import brief

        return brief(summary(self))
