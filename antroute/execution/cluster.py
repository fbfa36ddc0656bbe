"""Running tasks on a Dask cluster, whose workers need not see this machine's files."""

import logging
import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any

from antroute.digests import code_digest
from antroute.errors import InputError
from antroute.execution.user_code import pack
from antroute.execution.worker import Task

IN_FLIGHT = 2000  # tasks that the scheduler holds at a time

_unpacking = threading.Lock()  # it imports kernels, and a Dask worker has several threads


def on_cluster(tasks: Sequence[Task], scheduler: Any) -> Iterator[tuple[int, Any]]:
    """Each task's index and result, as they finish. `scheduler` is an address or a client."""
    try:
        import distributed
    except ImportError:
        raise InputError('a scheduler needs Dask; pip install "antroute[dask]"') from None
    try:
        own = isinstance(scheduler, str)
        connection = (
            distributed.Client(scheduler, timeout=10, set_as_default=False) if own else None
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler!r} ({error}); "
            "give the address that `dask scheduler` prints"
        ) from None
    with connection or nullcontext(scheduler) as client:
        if not client.nthreads():
            logging.getLogger("antroute").warning("The cluster has no workers yet; waiting.")
        waiting, indices = enumerate(tasks), {}
        futures = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for index, task in islice(waiting, count):
                future = client.submit(_call, pack(task), code_digest(), pure=False)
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
        except ModuleNotFoundError as error:
            raise InputError(f"the cluster lacks {error.name}; install it throughout") from None
        except pickle.PicklingError as error:
            raise InputError(f"{error}; run without a scheduler") from None
        finally:
            client.cancel(list(indices))


def _call(task: bytes, digest: str) -> Any:
    if digest != code_digest():
        raise InputError("a Dask worker has other antroute code; install this version on them all")
    with _unpacking:
        unpacked = pickle.loads(task)
    return unpacked(lambda share: None)
