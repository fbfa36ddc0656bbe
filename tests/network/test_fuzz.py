"""Damaged files give a sound result or an `InputError`, never another exception."""

import json
import re
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from network import samples
from network.networks import build

import antroute
from antroute import units
from antroute.errors import InputError
from antroute.network.demand import load_demands
from antroute.network.readers.speeds import labelled_speed
from antroute.network.topology import load_network

NETWORK = build([("Basel", "Köln"), ("Köln", "Ulm")])
SCRAPS = st.sampled_from(
    [*'[](){}<>",;#\n\t\0 ', "", "-1", "0", "nan", "1e308", "1e999", "null", "[]", "{}", "9" * 400]
) | st.text(max_size=4)


@st.composite
def damaged(draw, texts):
    words = re.findall(r"[\w.]+|\W", draw(st.sampled_from(texts)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(words) - 1))
        end = start + draw(st.sampled_from([0, 1, 1, 1, 3, 12]))
        words[start:end] = [draw(SCRAPS | st.sampled_from(words))]
    return "".join(words)


@settings(max_examples=300)
@given(text=damaged([*samples.TOPOLOGIES, samples.SNDLIB, samples.measured()]))
def test_topologies(text, save):
    with suppress(InputError):
        json.dumps(antroute.info(path := save(text)), allow_nan=False)
        network = load_network(path, default_capacity=1e6, default_delay=1e-3)
        assert np.isfinite([network.capacity, network.delay]).all()
        assert network.capacity.min() > 0 <= network.delay.min()
        assert len(set(network.names)) == network.size


@settings(max_examples=200)
@given(text=damaged([*samples.MATRICES, samples.SNDLIB]))
def test_matrices(text, save):
    with suppress(InputError):
        [matrix] = load_demands(save(text), NETWORK).matrices
        assert np.isfinite(matrix).all()
        assert matrix.min() == matrix.trace() == 0 < matrix.max()


@settings(max_examples=80)
@given(damaged(["2.5 Mbit/s", "1e-3 ms", "512 B", "5%", "2 x STM-64", "10GEx24"]))
def test_quantities(text):
    assert (labelled_speed(text) or 1) > 0
    for parse in units.bit_rate, units.seconds, units.size_bits, units.share:
        with suppress(InputError):
            assert np.isfinite(parse(text))
