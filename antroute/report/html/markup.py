"""Pieces of HTML. Every text that passes through here is escaped."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from antroute.report.text.tables import TextTable

MOST_ROWS = 2000

# Whatever a page holds, the browser will fetch nothing for it.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_UNBROKEN = r"(?<=\d) (?=[nµm]?s\b)| (?== )|(?<= =) "  # the spaces in 3 ms and load = 0.5
_BREAKS = r" (?=±)|(?<=,) "  # where a figure may fold, if its table is too wide


@dataclass(frozen=True, repr=False)
class Page:
    """A whole HTML document. A notebook shows it in a frame."""

    html: str

    def _repr_html_(self) -> str:
        look = "width: 100%; height: 860px; border: 0"
        return f'<iframe srcdoc="{escape(self.html)}" style="{look}"></iframe>'


def document(
    kind: str, title: str, about: str, finding: str, parts: Iterable[str], notice: str = ""
) -> Page:
    """A page that opens with any notice, then its finding. The `parts` are HTML already."""
    lines = (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        tag("title", f"{title}: antroute {kind}"),
        f"<style>{asset('page.css')}</style></head><body><main>",
        tag("p", f"antroute · {kind}", "kind"),
        tag("h1", title),
        tag("p", about, "about") if about else "",
        tag("p", notice, "notice") if notice else "",
        tag("p", re.sub(_UNBROKEN, "\N{NO-BREAK SPACE}", finding), "finding"),
        *parts,
        "</main></body></html>",
    )
    return Page("\n".join(filter(None, lines)))


def asset(name: str) -> str:
    return (files("antroute.report.html") / "assets" / name).read_text(encoding="utf-8")


def tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>"


def section(title: str, *parts: str) -> str:
    """A heading over some HTML, or nothing if there is none."""
    return tag("h2", title) + "".join(parts) if any(parts) else ""


def folded(title: str, *parts: str) -> str:
    """Like a section, but closed until it is clicked."""
    return f"<details>{tag('summary', title)}{''.join(parts)}</details>" if any(parts) else ""


def bullets(sentences: Iterable[str]) -> str:
    items = "".join(tag("li", sentence) for sentence in sentences)
    return items and f"<ul>{items}</ul>"


def table(content: TextTable, colours: Mapping[str, str] | None = None) -> str:
    """A table and its notes, if it has rows. A label that has a colour gets a dot of it."""
    if not content.rows:
        return ""
    return f'<div class="card rows">{_grid(content, colours or {})}</div>{_notes(content)}'


def gallery(pictures: Mapping[str, bytes], captions: Mapping[str, str]) -> str:
    """PNG pictures by name, in the order of their captions. One without a caption comes last."""

    def figure(name: str) -> str:
        caption, data = captions.get(name, name), b64encode(pictures[name]).decode()
        image = f'<img alt="{escape(caption)}" src="data:image/png;base64,{data}">'
        return f'<figure class="card">{image}{tag("figcaption", caption)}</figure>'

    return "".join(figure(name) for name in {**captions, **pictures} if name in pictures)


def brief(finding: str, tables: Iterable[TextTable], notice: str = "") -> str:
    """A result as a notebook shows it, in the notebook's own style."""
    box = '<div style="max-height:32em;overflow:auto"><div style="width:max-content">{}</div></div>'
    parts = (
        tag("h4", content.title) + box.format(_grid(content, {})) + _notes(content)
        for content in tables
        if content.rows
    )
    opening = tag("strong", notice) * bool(notice) + tag("p", finding)
    # The classes keep Jupyter's MathJax away from a name such as $x$.
    return f'<div class="tex2jax_ignore mathjax_ignore">{opening}{"".join(parts)}</div>'


def _grid(content: TextTable, colours: Mapping[str, str]) -> str:
    def label(text: str) -> str:
        colour = colours.get(text)
        dot = f'<span class="dot" style="background: {colour}"></span>' if colour else ""
        return f'<th class="label">{dot}{escape(text)}</th>'

    def heading(column: int, text: str) -> str:
        style = ' class="label"' * (column < content.labels)
        return f"<th{style}>{escape(text).replace('.', '.<wbr>')}</th>"

    def figure(text: str) -> str:
        return f"<td>{' '.join(tag('span', part) for part in re.split(_BREAKS, text))}</td>"

    def line(row: list[str]) -> str:
        cells = *map(label, row[: content.labels]), *map(figure, row[content.labels :])
        return f"<tr>{''.join(cells)}</tr>"

    head = "".join(heading(column, text) for column, text in enumerate(content.header))
    body = "\n".join(map(line, content.rows[:MOST_ROWS]))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _notes(content: TextTable) -> str:
    notes = list(content.notes)
    if len(content.rows) > MOST_ROWS:
        notes.append(f"These are the first {MOST_ROWS:,} rows; the CSV files have them all.")
    return tag("p", " ".join(notes), "note") * bool(notes)
