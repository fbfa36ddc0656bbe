"""A worker process, which takes tasks from one pipe and answers on another.

A stock pool would not do. In loky's, one killed worker fails every task, the workers outlive a
killed caller, and a task has no way to report progress.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

from antroute.errors import InputError
from antroute.execution.user_code import pack

Progress = Callable[[float], None]  # is told the share done
Task = Callable[[Progress], Any]  # its result must suit plain `pickle`

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDied(Exception):
    """The process ended without an answer."""


class Worker:
    """A fresh interpreter: unlike `multiprocessing`, it never runs the user's script again."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C goes to the caller alone, which then stops this
        )

    def call(self, task: Task, progress: Progress) -> Any:
        # Wrapped twice, so that a task which cannot be unpacked is an error like any other.
        message = pickle.dumps(pack(task))
        try:
            _send(cast(IO[bytes], self._process.stdin), message)
            while (answer := pickle.load(cast(IO[bytes], self._process.stdout)))[0] == "progress":
                progress(answer[1])
        except (EOFError, OSError, pickle.UnpicklingError):
            raise WorkerDied("a worker was killed, perhaps for want of memory") from None
        if answer[0] == "error":
            raise answer[1]
        return answer[1]

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()


def serve() -> None:
    """Answer tasks until the caller goes away."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a protocol prints must stay out of the answers

    def answer(kind: str, value: Any) -> None:
        try:
            _send(answers, pickle.dumps((kind, value)))
        except OSError:
            os._exit(0)

    with suppress(EOFError):
        while True:
            message = pickle.load(sys.stdin.buffer)
            try:
                answer("result", pickle.loads(message)(lambda share: answer("progress", share)))
            except Exception as error:
                answer("error", error if isinstance(error, InputError) else _fault())


def _fault() -> RuntimeError:
    return RuntimeError(f"a worker failed:\n{traceback.format_exc()}")


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()
