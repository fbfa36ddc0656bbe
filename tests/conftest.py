import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A job started in the background inherits a deaf ear for Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def outside_data():
    """The folder of public benchmark files that ANTROUTE_DATA names."""
    if "ANTROUTE_DATA" not in os.environ:
        pytest.skip("set ANTROUTE_DATA to a folder of public benchmark files")
    return Path(os.environ["ANTROUTE_DATA"])
