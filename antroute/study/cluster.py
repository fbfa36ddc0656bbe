"""Running tasks on a Dask cluster, whose workers need not see this machine's files."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any

import cloudpickle

from antroute.errors import InputError
from antroute.study.identity import code_digest
from antroute.study.worker import Task

IN_FLIGHT = 2000  # tasks that the scheduler holds at a time


def on_cluster(tasks: Sequence[Task], scheduler: Any) -> Iterator[tuple[int, Any]]:
    """Each task's index and result, as they finish. `scheduler` is an address or a client."""
    try:
        import distributed
    except ImportError:
        raise InputError('a scheduler needs Dask; pip install "antroute[dask]"') from None
    try:
        own = isinstance(scheduler, str)
        connection = distributed.Client(scheduler, set_as_default=False) if own else None
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler!r} ({error}); "
            "give the address that `dask scheduler` prints"
        ) from None
    with connection or nullcontext(scheduler) as client:
        waiting, indices = enumerate(tasks), {}
        futures = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for index, task in islice(waiting, count):
                future = client.submit(_call, cloudpickle.dumps(task), code_digest(), pure=False)
                indices[future] = index
                futures.add(future)

        try:
            submit(IN_FLIGHT)
            for future in futures:
                yield indices.pop(future), future.result()
                submit(1)
        except distributed.KilledWorker:
            raise InputError(
                "a run killed several workers in turn; give them more memory"
            ) from None
        finally:
            client.cancel(list(indices))


def _call(task: bytes, digest: str) -> Any:
    if digest != code_digest():
        raise InputError("a Dask worker has other antroute code; install this version on them all")
    return pickle.loads(task)(lambda share: None)
