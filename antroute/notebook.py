"""How a result shows itself in a notebook: the one call from a result down to `report`."""


class Shown:
    def _repr_html_(self) -> str:
        from antroute.report import brief

        return brief(self)
