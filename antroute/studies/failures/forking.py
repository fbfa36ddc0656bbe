"""Running a task on a copy of this process, which is the only way to copy SimPy's generators."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import TypeVar

Result = TypeVar("Result")

CAN_FORK = sys.platform == "linux"  # elsewhere it is missing or unsafe


def on_a_copy(task: Callable[[], Result]) -> Result | None:
    """The task's result, or None if no copy can be made or the task fails there.

    Only the main thread forks. Any other, as in a Dask worker, has siblings that may hold locks
    which the task needs.
    """
    if not CAN_FORK or threading.current_thread() is not threading.main_thread():
        return None
    ours, theirs = Pipe()
    with ours, theirs, suppress(EOFError, OSError, RuntimeError):  # a library may forbid a fork
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            try:
                ours.close()  # so that the copy ends as soon as nobody waits for it
                threading.Thread(target=lambda: theirs.poll(None) and os._exit(0)).start()
                theirs.send(task())
            finally:
                os._exit(0)
        theirs.close()
        try:
            return ours.recv()
        finally:
            ours.close()
            os.waitpid(child, 0)
    return None
