"""A list of links declares no routers, so a slip of the hand would make a new one."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from antroute.errors import InputError

_ACCENT = re.compile("[\\u0300-\\u036f]")
_INNER_LETTER = re.compile(r"(?<=[^\W\d_]{2})[a-z](?=[a-z])")
_SHORTEST = 6  # shorter names resemble each other by chance


def check_spelling(ends: Iterable[str]) -> list[str]:
    """Refuse names that are surely one router. Returns remarks on those that may be."""
    links = Counter(ends)
    seen: dict[str, str] = {}
    alike = defaultdict(list)
    for name in links:
        folded = _ACCENT.sub("", unicodedata.normalize("NFKD", name)).casefold().rstrip(".,;:")
        if (twin := seen.setdefault(folded, name)) != name:
            raise InputError(
                f"the routers {twin!r} and {name!r} differ only in letter case, accents, width or "
                "a final stop; spell them alike if they are one router, or rename one"
            )
        if _SHORTEST <= len(name) <= 100:
            letters = _INNER_LETTER.finditer(name)
            for key in {name, *(name[: at.start()] + name[at.end() :] for at in letters)}:
                alike[key].append(name)
    suspects = {
        name: usual
        for names in alike.values()
        if links[usual := max(names, key=links.__getitem__)] > 1
        for name in names
        if links[name] == 1
    }
    return [
        f"{name!r}, with one link, is a router of its own and not a misspelt {usual!r}."
        for name, usual in sorted(suspects.items())[:5]
    ]
