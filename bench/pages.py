"""Single requests, with a million order lines and a million entries stored."""

from collections.abc import Iterator
from functools import partial
from uuid import UUID

from app.imports.template import DOWNLOADS
from app.local.client import IMPORTS, batch_path
from bench import workbooks
from bench.results import Result, duration, medians, timed
from bench.rig import Rig

STORED, BATCH_ROWS = 1_000_000, 100_000
MOST_SECONDS = 0.05
RECORDS = "/robot-manager/records/purchase-order"


def with_a_million_stored(rig: Rig) -> Iterator[Result]:
    organization = rig.organization()
    user = organization.user
    rig.start_afresh(organization, orders=0)
    batch_id = user.import_file("purchase-order", rig.order_book(BATCH_ROWS))["id"]
    rig.execute("earlier_orders", organization.id, (STORED - BATCH_ROWS) // workbooks.LINES_IN_AN_ORDER)
    rig.execute("more_entries", UUID(batch_id), STORED // BATCH_ROWS - 1)
    rig.execute("settle")
    last_page = f"{RECORDS}?page={STORED // 50}"
    listed = user.call("GET", last_page)
    assert (listed["total"], len(listed["items"])) == (STORED, 50)
    paths = {
        "a cached template": f"{IMPORTS}/purchase-order/template",
        f"first 1,000 entries, of {STORED:,} stored": batch_path(batch_id),
        "last 1,000 entries of that batch": f"{batch_path(batch_id)}?page={BATCH_ROWS // 1000}",
        f"first 50 records, of {STORED:,}": RECORDS,
        "last 50 records": last_page,
    }
    # As many runs as the rate limit on templates allows.
    requests = {work: partial(timed, user.send, "GET", path) for work, path in paths.items()}
    for work, seconds in medians(DOWNLOADS.hits, requests).items():
        yield Result(work, duration(seconds), f"under {duration(MOST_SECONDS)}", seconds < MOST_SECONDS)
