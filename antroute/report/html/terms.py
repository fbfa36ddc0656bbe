"""Words that explain themselves: each links to the page's glossary, and opens where it stands."""

import re
from collections.abc import Mapping
from html import escape

from antroute.report.text.glossary import TERMS

_WORDS = "|".join(map(re.escape, sorted(TERMS, key=len, reverse=True)))
_MARKED = re.compile(rf"`([^`\n]+)`|(?<![\w.-])({_WORDS})(s?)(?![\w-])", re.IGNORECASE)
_USED = re.compile(r'data-term="([^"]*)" data-meaning="([^"]*)"')


def term(word: str, meaning: str, text: str = "") -> str:
    """A link that shows `text`, or else a question mark."""
    about = f'data-term="{escape(word)}" data-meaning="{escape(meaning)}" href="#glossary"'
    if text:
        return f'<a class="term" {about}>{escape(text)}</a>'
    return f'<a class="term ask" {about} aria-label="What does {escape(word)} mean?"></a>'


def prose(text: str, terms: Mapping[str, str] = TERMS) -> str:
    """Text as HTML, with code where it has backticks, and each term explained at its first use."""
    parts: list[str] = []
    done, unexplained = 0, dict(terms)
    for match in _MARKED.finditer(text):
        word = (match[2] or "").lower()
        if match[1] or word in unexplained:
            marked = f"<code>{escape(match[1])}</code>" if match[1] else ""
            parts += escape(text[done : match.start()]), marked
            parts += [term(word, unexplained.pop(word), match[0])] if word else []
            done = match.end()
    return "".join([*parts, escape(text[done:])])


def glossary(html: str) -> str:
    """A list of the terms that some HTML explains, for print and for browsers without scripts."""
    used = sorted(dict(_USED.findall(html)).items())
    entries = "".join(f"<div><dt>{word}</dt><dd>{meaning}</dd></div>" for word, meaning in used)
    tip = '<div id="tip" popover role="status"><b></b><span></span></div>'
    return f'<h2 id="glossary">Glossary</h2><dl>{entries}</dl>' * bool(used) + tip
