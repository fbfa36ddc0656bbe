"""Opening an input file."""

from pathlib import Path

from antroute.errors import InputError

MOST_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError("there is no such file; check the path")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"it is past the limit of {MOST_BYTES // 10**6} MB; use a part of it")
    if not (data := path.read_bytes()).strip():
        raise InputError("the file is empty; save or download it again")
    if data.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        raise InputError("this is a web page; download the raw file instead")
    return data


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            'it is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in Excel), or unpack an archive'
        ) from None
