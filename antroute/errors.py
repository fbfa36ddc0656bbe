"""The error for input that a user can mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the key or line, and the remedy."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest known one, or else a few to choose from."""
    by_lower = {name.lower(): name for name in known}
    if nearest := get_close_matches(word.lower(), by_lower, n=1):
        return f"did you mean {by_lower[nearest[0]]!r}?"
    names = list(by_lower.values())
    return f"choose from {', '.join(names[:12])}{', …' if len(names) > 12 else ''}"


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a file or key in front of any InputError raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
