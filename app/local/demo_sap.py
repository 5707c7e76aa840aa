"""The demo's side of SAP: the simulator's orders, and a schedule that reports work on them."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from app.local.client import Client, Json
from app.local.samples import Row, Sample

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 30

FIRST_SHIFT = datetime(2026, 3, 2, 8)
# Order, operation, equipment, and what each shift made. One exceeds its order, one has no
# quantity yet, and one is for an order that is not released.
SHIFTS: tuple[tuple[str, str, str, tuple[float | None, ...]], ...] = (
    ("1000100", "0010", "LINE-1", (15, 15, 12)),
    ("1000100", "0020", "RIG-1", (14, 16)),
    ("1000101", "0010", "LINE-2", (30, 28, None)),
    ("1000102", "0010", "MILL-1", (120, 135)),
    ("1000103", "0010", "CUTTER-1", (80.5,)),
    ("1000104", "0010", "LINE-3", (5,)),
)


def _work_orders() -> Iterator[Row]:
    shifts = [(place, day, made) for *place, days in SHIFTS for day, made in enumerate(days)]
    for number, (place, day, made) in enumerate(shifts, 1):
        start = FIRST_SHIFT + timedelta(days=day)
        yield "2026-W10", f"WO-{number:04}", *place, start, start + timedelta(hours=8), made


SCHEDULE = Sample(
    "schedule.xlsx",
    "work-order",
    "versionNo workOrderNo orderNo operation equipment start end reportedQuantity",
    list(_work_orders()),
)


def sync_orders(client: Client) -> str:
    """Waits for the simulator, which starts beside the web process."""
    status = _poll(client, "/api/sap/status", "reachable")
    if status["lastSyncedAt"]:
        return f"{status['orders']} synced on an earlier run"
    staged = client.call("POST", "/api/sap/inbound/stage")
    approval = {"confirmId": staged["confirmId"], "paramsHash": staged["paramsHash"], "decision": "approve"}
    execution_id = client.call("POST", "/api/actions/confirm", json=approval)["executionId"]
    execution = _poll(client, f"/api/sap/executions/{execution_id}", "finishedAt")
    return (
        f"{execution['summary']['orders']} synced"
        if execution["summary"]
        else f"not synced: {execution['status']}"
    )


def _poll(client: Client, path: str, until: str) -> Json:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := client.call("GET", path))[until] and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return answer
