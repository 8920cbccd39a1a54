"""Spreads work on many files over the cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from crosswave.diagnostics import CrosswaveError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_A_TASK = 8

_work: Callable[[Any], Any]


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The workers are forks, so `work` may be a closure over tables that are already read."""
    cores = min(len(os.sched_getaffinity(0)), len(items) // _ITEMS_A_TASK)
    if cores < 2:
        return list(map(work, items))
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _start, (work,))
    try:
        return list(pool.map(_run, items, chunksize=_ITEMS_A_TASK))
    except BrokenProcessPool as error:
        raise CrosswaveError("a worker was killed", hint="is memory short?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # Or each collection would walk, and so copy, the parent's tables.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers for all.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: object) -> Any:  # noqa: ANN401
    return _work(item)
