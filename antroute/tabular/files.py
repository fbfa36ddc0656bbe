"""Opening an input file, which may be packed, and turning it into text."""

from functools import partial
from itertools import islice
from pathlib import Path

from antroute.errors import InputError

MOST_BYTES = 200_000_000

_CHUNK = 2**18
_PACKED = (".gz", ".bz2", ".xz", ".zst")


def unpacked(path: Path) -> Path:
    """The name that a file would have once unpacked."""
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    """A file's unpacked content, of at most `most` bytes."""
    from xopen import xopen

    if not path.is_file():
        raise InputError("there is no such file; check the path")
    try:
        with xopen(path, "rb", threads=0) as file:
            chunks = iter(partial(file.read, _CHUNK), b"")  # one read would allocate the limit
            data = b"".join(islice(chunks, most // _CHUNK + 1))
    except Exception as error:  # each unpacking library has a class of its own
        raise InputError(f"it cannot be read ({error}); save or download it again") from None
    if len(data) > most:
        raise InputError(f"it is past the limit of {most // 10**6:,} MB; use a part of it")
    return data


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    """A file's unpacked text, with every line ending in a plain newline."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    data = read_bytes(path, most)
    # Among all code pages a short file is a toss-up, unless it declares its own, as XML does.
    tried = ["utf_8", "utf_16", any_specified_encoding(data, 100) or "cp1252", "cp1252"]
    # Codes and figures are not prose, so the first encoding that fits wins, however odd the text.
    matches = from_bytes(data, cp_isolation=tried, threshold=100)
    match = min(matches, key=lambda match: tried.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError('it is not text; unpack it, or save it as UTF-8 ("CSV UTF-8" in Excel)')
    return text.replace("\r\n", "\n").replace("\r", "\n")
