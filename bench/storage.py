"""What an import asks of PostgreSQL's disk."""

from collections.abc import Iterator

from bench.results import Result
from bench.rig import Rig

ROWS = 10_000


def bytes_written(rig: Rig) -> Iterator[Result]:
    organization, file = rig.organization(), rig.order_book(ROWS)
    rig.start_afresh(organization)
    before = rig.fetch("bytes_written")
    organization.user.import_file("purchase-order", file)
    logged, stored = (now - then for now, then in zip(rig.fetch("bytes_written"), before, strict=True))
    yield Result(
        f"disk for {ROWS:,} order rows",
        f"{logged / 1e6:.0f} MB of write-ahead log; {stored / 1e6:.0f} MB stored",
    )
