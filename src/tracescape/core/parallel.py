"""Threads for work that releases the GIL. Results keep their order, so they never depend on
timing."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from tracescape.core.progress import Counted


def map_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        tasks = [pool.submit(work, item) for item in items]
        waited = Counted(tasks, items.noun) if isinstance(items, Counted) else tasks
        try:
            return [task.result() for task in waited]
        finally:
            pool.shutdown(cancel_futures=True)


def chunks(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    starts = range(0, count, size)
    return Counted((slice(start, min(start + size, count)) for start in starts), "part")
