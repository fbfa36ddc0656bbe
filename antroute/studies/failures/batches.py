"""Working through the cases in batches, which are kept as they finish."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from antroute.digests import digest
from antroute.engine.simulator import reclaimed
from antroute.execution.executor import cores, execute
from antroute.execution.worker import Progress
from antroute.simulation import warm_up
from antroute.storage.folder import Store
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.effects import Arrays

Found = tuple[list[Any], Arrays]  # something for each case of a batch, and arrays for them all

log = logging.getLogger("antroute")


class Job(NamedTuple):
    name: str  # under which its batches are stored
    method: Any  # has a `batch` size, and yields something for each failure that it is given
    summarise: Callable[[Sequence[Failure], Iterable[Any]], Found]
    receive: Callable[[list[int], list[Any], Arrays], None]  # is told the cases, and what was found


@dataclass(frozen=True)
class Batches:
    failures: Sequence[Failure]  # each case is an index into these
    store: Store | None
    jobs: int | None
    scheduler: Any

    def work(
        self, todo: list[Job], cases: Sequence[int], noun: str, progress: Progress | None
    ) -> None:
        """Do each job on these cases. Batches that are in the store are not repeated."""
        store, batches = self.store, list[tuple[Job, list[int]]]()
        for job in todo:
            missing = self._recall(job, cases)
            size = min(job.method.batch, len(missing) // (self.jobs or cores()) + 1)
            batches += [(job, missing[at : at + size]) for at in range(0, len(missing), size)]
        wanted = len(todo) * len(cases)
        if store and (known := wanted - sum(len(batch) for _, batch in batches)):
            log.info(f"{known:,} of {wanted:,} {noun} are already in {store.folder}.")

        def finished(index: int, found: Found) -> None:
            job, batch = batches[index]
            if store:
                keys = [self.failures[case].key for case in batch]
                document = dict(zip(keys, found[0], strict=True))
                store.put(f"{job.name}/{digest(keys)[:16]}", document, found[1])
            job.receive(batch, *found)

        tasks = [
            partial(_try, job.method, job.summarise, [self.failures[case] for case in batch])
            for job, batch in batches
        ]
        how: dict[str, Any] = {"jobs": self.jobs, "scheduler": self.scheduler}
        try:
            execute(tasks, finished, prepare=warm_up, progress=progress, **how)
        except KeyboardInterrupt:
            if store:
                log.info(f"The finished cases are kept; to resume, add --out {store.folder}")
            raise

    def _recall(self, job: Job, cases: Sequence[int]) -> list[int]:
        """Hand over each stored batch all of whose cases are wanted, and list the cases left."""
        missing = {self.failures[case].key: case for case in cases}
        if store := self.store:
            for key in store.keys(job.name):
                if (found := store.document(key)).keys() <= missing.keys():
                    job.receive([*map(missing.pop, found)], [*found.values()], store.arrays(key))
        return list(missing.values())


def _try(method: Any, summarise: Any, failures: list[Failure], progress: Progress) -> Found:
    def each() -> Iterator[Any]:
        for done, found in enumerate(method(failures), 1):
            yield found
            progress(done / len(failures))

    with reclaimed():
        return summarise(failures, each())
