"""Other large jobs, each at its size and at a tenth of it."""

from collections.abc import Iterator
from functools import partial

from bench import workbooks
from bench.results import IN_STEP, Result, duration, medians, timed
from bench.rig import Organization, Rig


def _robot_units(rig: Rig, organization: Organization, rows: int) -> float:
    file = rig.workbook(f"units-{rows}", workbooks.robot_units(rows))
    rig.start_afresh(organization)
    return timed(organization.user.import_file, "robot-unit", file)


def _supplier_update(rig: Rig, organization: Organization, rows: int) -> float:
    before = rig.workbook(f"suppliers-{rows}", workbooks.suppliers(rows, "Example Road"))
    after = rig.workbook(f"suppliers-moved-{rows}", workbooks.suppliers(rows, "Sample Street"))
    rig.start_afresh(organization)
    organization.user.import_file("master-supplier", before)
    seconds = timed(organization.user.import_file, "master-supplier", after, "update")
    assert next(organization.user.history())["actions"]["UPDATE"] == rows
    return seconds


def _error_report(rig: Rig, organization: Organization, rows: int) -> float:
    file = rig.workbook(f"faulty-{rows}", workbooks.orders(rows, spell=workbooks.mistyped_sku_code))
    rig.start_afresh(organization)
    batch = organization.user.preview("purchase-order", file)
    assert batch["errorRows"] == rows
    return timed(organization.user.error_report, batch["id"])


def _export(rig: Rig, organization: Organization, rows: int) -> float:
    rig.start_afresh(organization, orders=0)
    organization.user.import_file("purchase-order", rig.order_book(rows))
    return timed(organization.user.send, "GET", "/robot-manager/records/purchase-order/export.xlsx")


JOBS = (
    ("{:,} robot units with every field", 1_000, _robot_units),
    ("update of {:,} suppliers", 10_000, _supplier_update),
    ("error report of {:,} faulty rows", 10_000, _error_report),
    ("export of {:,} order rows", 10_000, _export),
)


def other_jobs(rig: Rig) -> Iterator[Result]:
    organization = rig.organization()
    for work, rows, job in JOBS:
        seconds = medians(3, {size: partial(job, rig, organization, size) for size in (rows // 10, rows)})
        growth = seconds[rows] / seconds[rows // 10]
        yield Result(
            work.format(rows),
            f"{duration(seconds[rows])} ({growth:.1f}× the time of {rows // 10:,})",
            f"at most {IN_STEP}×",
            growth <= IN_STEP,
        )
