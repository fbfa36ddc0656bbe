"""A table of text as LaTeX."""

from antroute.report.text.tables import BEST, TextTable

_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # which `\\` would take for its options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "±": r"$\pm$",
        "≈": r"$\approx$",
        "×": r"$\times$",
        "→": r"$\rightarrow$",
        "µ": r"$\mu$",
        "–": "--",
    }
)


def latex(table: TextTable) -> str:
    """A `tabular` for the booktabs package, with the title and the notes as comments."""

    def line(cells: list[str]) -> str:
        return " & ".join(" ".join(cell.split()).translate(_ESCAPES) for cell in cells) + r" \\"

    comments = (f"% {' '.join(text.split())}" for text in (table.title, *table.notes))
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    body = [r"\midrule " * (row[0] == BEST) + line(row) for row in table.rows]
    head = rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.header), r"\midrule"
    return "\n".join([*comments, *head, *body, r"\bottomrule", r"\end{tabular}", ""])
