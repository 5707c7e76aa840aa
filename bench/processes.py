"""What a worker and its readers take of the machine."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import psutil

from bench.results import Result
from bench.rig import Rig

SAMPLE_SECONDS = 0.01
IDLE_SECONDS = 10
MOST_IDLE_SHARE = 0.03


def peak_memory(worker: psutil.Process, work: Callable[[], object]) -> int:
    """The most bytes that the worker and its readers have resident at once during the work."""
    done = Event()

    def watch() -> int:
        peak = 0
        while not done.wait(SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (worker, *worker.children())))
        return peak

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            work()
        finally:
            done.set()
    return watching.result()


def idle_worker(rig: Rig) -> Iterator[Result]:
    def used() -> float:
        return float(sum(sum(each.cpu_times()[:2]) for each in (rig.worker, *rig.worker.children())))

    # A reader that has just been started is not idle yet.
    time.sleep(1)
    before = used()
    time.sleep(IDLE_SECONDS)
    share = (used() - before) / IDLE_SECONDS
    yield Result(
        "an idle worker", f"{share:.1%} of a core", f"under {MOST_IDLE_SHARE:.0%}", share < MOST_IDLE_SHARE
    )
