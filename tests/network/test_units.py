import math

import numpy as np
import pytest

from antroute.errors import InputError
from antroute.units import bit_rate, seconds, share, size_bits, written


@pytest.mark.parametrize(
    ("parse", "texts", "value"),
    [
        (bit_rate, ["10 Mbit/s", "10Mbps", "10 mbps", "10 Mb/s", "1e7", "0.01G", "10 Mbit"], 1e7),
        (bit_rate, ["1.25 MB/s", "1250 kbyte/s", 10_000_000, np.float32(1e7)], 1e7),
        (seconds, ["1.1 ms", "1100us", "1100 µs", " 1.1 milliseconds ", 0.0011], 0.0011),
        (seconds, ["5 min", "5 mins", "300 s", "300 secs", "300"], 300),
        (size_bits, ["512 B", "512 bytes", 512, "4096 bit", "0.5 KiB", "4.096 kbit"], 4096),
        (share, ["5%", "5 %", 0.05], 0.05),
    ],
)
def test_spellings(parse, texts, value):
    assert [parse(text) for text in texts] == [value] * len(texts)


@pytest.mark.parametrize("parse", [bit_rate, seconds, size_bits, share])
@pytest.mark.parametrize(
    "value", [True, None, math.nan, math.inf, "1e999", "", "1,500", [1], "1 V"]
)
def test_no_quantity(parse, value):
    with pytest.raises(InputError, match="write it like"):
        parse(value)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        *[(bit_rate, text) for text in ("5 ms", "10 MB", "10 MBPS")],
        *[(seconds, text) for text in ("5 m", "1 Mbit/s")],
        *[(size_bits, text) for text in ("512 b", "1 Mbit/s")],
    ],
)
def test_wrong_or_ambiguous_unit(parse, text):
    with pytest.raises(InputError):
        parse(text)


def test_written():
    assert written(0.01234, "s") == "12.3 ms"
    assert written(4e7, "bit/s") == "40 Mbit/s"
    assert written(999_900, "bit/s") == "1 Mbit/s"
    assert written(3600, "s") == "60 min"
    assert (written(0, "s"), written(0.053, "%"), written(None, "s")) == ("0 s", "5.3%", "–")
