"""Order rows, from upload to COMPLETED, beside the peer and the floor."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import floor, peer
from bench.processes import peak_memory
from bench.results import IN_STEP, Result, duration, medians, timed
from bench.rig import Rig

OURS, PEER, FLOOR = "Weighbridge", "django-import-export", "floor"
MOST_TIMES_THE_FLOOR = 3
MOST_BYTES = 1_000_000_000


class Race:
    """Every contender starts from the same tables, and must leave the same records."""

    def __init__(self, rig: Rig, rows: int) -> None:
        self._rig, self._rows, self._file = rig, rows, rig.order_book(rows)
        self._organization = organization = rig.organization()
        self._digests: set[str] = set()
        self._ways: dict[str, Callable[[Path], object]] = {
            OURS: partial(organization.user.import_file, "purchase-order"),
            PEER: partial(peer.import_orders, rig.postgres, organization.id),
            FLOOR: lambda file: rig.run(floor.import_orders(rig.runtime, organization.id, file)),
        }

    def run(self, contender: str) -> float:
        self._rig.start_afresh(self._organization)
        gc.collect()
        seconds = timed(self._ways[contender], self._file)
        rows, digest = self._rig.fetch("imported_orders")
        self._digests.add(digest)
        assert (rows, len(self._digests)) == (self._rows, 1), f"{contender} wrote other records"
        return seconds

    def between(self, *contenders: str) -> dict[str, Callable[[], float]]:
        return {name: partial(self.run, name) for name in contenders}


def beside_the_peer(rig: Rig, *, rows: int, runs: int, times: int) -> Iterator[Result]:
    seconds = medians(runs, Race(rig, rows).between(OURS, PEER, FLOOR))
    ratio = seconds[PEER] / seconds[OURS]
    yield Result(
        f"{rows:,} order rows",
        f"{duration(seconds[OURS])}; peer {duration(seconds[PEER])} ({ratio:.1f}×); "
        f"floor {duration(seconds[FLOOR])}",
        f"at least {times}× as fast as the peer",
        ratio >= times,
        seconds,
    )


def at_the_limit(rig: Rig) -> Iterator[Result]:
    work, race = "100,000 order rows", Race(rig, 100_000)
    # In a run of its own, since watching takes time.
    peak = peak_memory(rig.worker, partial(race.run, OURS))
    seconds = medians(3, race.between(OURS, FLOOR) | {"tenth": partial(Race(rig, 10_000).run, OURS)})
    growth, ratio = seconds[OURS] / seconds.pop("tenth"), seconds[OURS] / seconds[FLOOR]
    yield Result(
        work,
        f"{duration(seconds[OURS])}; floor {duration(seconds[FLOOR])} ({ratio:.1f}×)",
        f"within {MOST_TIMES_THE_FLOOR}× the floor",
        ratio <= MOST_TIMES_THE_FLOOR,
        seconds,
    )
    yield Result(work, f"{growth:.1f}× the time of 10,000", f"at most {IN_STEP}×", growth <= IN_STEP)
    yield Result(work, f"{peak / 1e6:.0f} MB in worker and reader", "under 1 GB", peak < MOST_BYTES)
