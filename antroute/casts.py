"""Integer casts for kernels. An unsigned index skips the test for a negative one."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
