"""Pieces of HTML. Every text that passes through here is escaped."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from antroute.drawing.style import NARROW_FOLDER
from antroute.report.html.grid import grid, notes, table
from antroute.report.html.terms import glossary, prose
from antroute.report.text.tables import Summary, TextTable

PHONE = "(max-width: 600px)"

# Whatever a page holds, the browser will fetch nothing for it.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_UNBROKEN = r"(?<=\d) (?=[nµm]?s\b)| (?== )|(?<= =) "  # the spaces in 3 ms and load = 0.5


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
    unbroken = re.sub(_UNBROKEN, "\N{NO-BREAK SPACE}", finding)
    body = "\n".join([f'<p class="finding">{prose(unbroken)}</p>', *filter(None, parts)])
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
        body,
        glossary(body),
        f'</main><script type="module">{asset("page.js")}</script></body></html>',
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


def sheet(content: TextTable, colours: Mapping[str, str] | None = None) -> str:
    """A table under its title."""
    return section(content.title, table(content, colours))


def folded(title: str, *parts: str) -> str:
    """Like a section, but closed until it is clicked."""
    return f"<details>{tag('summary', title)}{''.join(parts)}</details>" if any(parts) else ""


def bullets(sentences: Iterable[str]) -> str:
    items = "".join(f"<li>{prose(sentence, {})}</li>" for sentence in sentences)
    return items and f"<ul>{items}</ul>"


def gallery(pictures: Mapping[str, bytes], captions: Mapping[str, str]) -> str:
    """PNG pictures by name, in the order of their captions. One without a caption comes last.

    A phone shows a picture's narrow version, or scrolls across one that has none.
    """

    def address(name: str) -> str:
        return f"data:image/png;base64,{b64encode(pictures[name]).decode()}"

    def figure(name: str) -> str:
        caption, narrow = captions.get(name, name), f"{NARROW_FOLDER}/{name}"
        image = f'<img alt="{escape(caption)}" src="{address(name)}">'
        if narrow in pictures:
            image = f'<picture><source media="{PHONE}" srcset="{address(narrow)}">{image}</picture>'
        else:
            image = f'<div class="wide" tabindex="0">{image}</div>'
        return f'<figure class="card">{image}<figcaption>{prose(caption)}</figcaption></figure>'

    names = (name for name in {**captions, **pictures} if name in pictures)
    return "".join(figure(name) for name in names if not name.startswith(f"{NARROW_FOLDER}/"))


def brief(summary: Summary) -> str:
    """A result as a notebook shows it, in the notebook's own style."""
    box = '<div style="max-height:32em;overflow:auto"><div style="width:max-content">{}</div></div>'
    parts = (
        tag("h4", content.title) + box.format(grid(content, {}, {})) + notes(content, {})
        for content in summary.tables
        if content.rows
    )
    opening = tag("strong", summary.notice) * bool(summary.notice)
    opening += tag("p", " ".join([summary.finding, *summary.remarks]))
    # The classes keep Jupyter's MathJax away from a name such as $x$.
    return f'<div class="tex2jax_ignore mathjax_ignore">{opening}{"".join(parts)}</div>'
