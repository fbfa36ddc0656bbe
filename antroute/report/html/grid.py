"""A table of text as an HTML table."""

import re
from collections.abc import Mapping
from html import escape

from antroute.report.html.terms import prose, term
from antroute.report.text.glossary import TERMS
from antroute.report.text.tables import BEST, TextTable

MOST_ROWS = 5000
SEARCHED_PAST = 12  # rows

_BREAKS = r" (?=±|\()|(?<=,) "  # where a figure may fold, if its table is too wide


def table(content: TextTable, colours: Mapping[str, str] | None = None) -> str:
    """A table that can be sorted and searched, and its notes; or nothing if it has no rows.

    A label that has a colour gets a dot of it.
    """
    if not content.rows:
        return ""
    terms, name = {**TERMS, **content.terms}, escape(content.title or "table")
    search = (
        f'<p class="search"><input type="search" placeholder="Search" aria-label="Search {name}">'
        "<output></output></p>"
    ) * (len(content.rows) > SEARCHED_PAST)
    box = f'<div class="card rows" role="region" aria-label="{name}" tabindex="0">'
    cells = grid(content, colours or {}, terms)
    return f'<div class="sheet">{search}{box}{cells}</div>{notes(content, terms)}</div>'


def grid(content: TextTable, colours: Mapping[str, str], terms: Mapping[str, str]) -> str:
    """The table alone. Without `terms` it is plain, as a notebook shows it."""
    unexplained = {word: terms[word] for word in (BEST, "never") if word in terms}

    def words(text: str) -> str:
        return term(text, unexplained.pop(text), text) if text in unexplained else escape(text)

    def heading(column: int, text: str) -> str:
        style, shown = ' class="label"' * (column < content.labels), escape(text)
        if terms:
            shown = f'<button title="Sort">{shown.replace(".", ".<wbr>")}</button>'
        ask = term(text, terms[text]) if text in terms else ""
        return f'<th scope="col"{style}><div>{shown}{ask}</div></th>'

    def label(text: str) -> str:
        colour = colours.get(text)
        dot = f'<span class="dot" style="background: {colour}"></span>' if colour else ""
        return f'<th class="label"><div>{dot}{words(text)}</div></th>'

    def figure(text: str) -> str:
        return f"<td>{' '.join(f'<span>{words(p)}</span>' for p in re.split(_BREAKS, text))}</td>"

    def line(row: list[str]) -> str:
        cells = *map(label, row[: content.labels]), *map(figure, row[content.labels :])
        return f"<tr>{''.join(cells)}</tr>"

    head = "".join(heading(column, text) for column, text in enumerate(content.header))
    body = "\n".join(map(line, content.rows[:MOST_ROWS]))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def notes(content: TextTable, terms: Mapping[str, str]) -> str:
    sentences = list(content.notes)
    if len(content.rows) > MOST_ROWS:
        sentences.append(f"These are the first {MOST_ROWS:,} rows; the CSV files have them all.")
    return f'<p class="note">{prose(" ".join(sentences), terms)}</p>' * bool(sentences)
