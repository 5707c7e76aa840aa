"""What a delivery batch holds. Its lines are frozen once it is delivered or cancelled."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from app.core import audit
from app.core.actor import Actor
from app.core.errors import NOT_FOUND, Fault
from app.core.i18n import N_
from app.core.paging import Page, RowId
from app.core.runtime import Runtime
from app.ledger import states, values
from app.ledger.binding import NO_CONTRACT_LINE, check_line
from app.ledger.book import Book, changing, page_of, reading
from app.ledger.echoes import echoing
from app.ledger.trail import DELIVERY_LINE
from app.ledger.values import (
    MAX_LINE_NO,
    MAX_LINES,
    Description,
    LinePaging,
    Quantity,
    Request,
    given,
)
from db.queries import contracts, deliveries
from db.queries.deliveries import Delivery, DeliveryLine, LineValues

SortOrder = Annotated[int, Meta(ge=0, le=MAX_LINE_NO)]

FROZEN = Fault(
    states.DELIVERY.illegal.code,
    N_("The batch is delivered or cancelled. Only its planned date and remarks can still be changed."),
    409,
    "frozen",
)
OTHER_CONTRACT = Fault(
    "CONTRACT_LINE_MISMATCH", N_("That line belongs to {contractNo}, which is not this batch's contract.")
)


@echoing(DeliveryLine)
class NewDeliveryLine(Request):
    description: Description
    quantity: Quantity
    contract_line_id: RowId | None = None
    sort_order: SortOrder | None = None


@echoing(DeliveryLine)
class DeliveryLineChange(Request):
    description: Description | UnsetType = UNSET
    quantity: Quantity | UnsetType = UNSET
    contract_line_id: RowId | UnsetType | None = UNSET
    sort_order: SortOrder | UnsetType = UNSET


async def search(runtime: Runtime, actor: Actor, batch_id: int, paging: LinePaging) -> Page[DeliveryLine]:
    async with reading(runtime, actor) as book:
        await _batch(book, batch_id)
        return page_of(await deliveries.lines_of(book.db, batch_id), paging)


async def create(runtime: Runtime, actor: Actor, batch_id: int, new: NewDeliveryLine) -> DeliveryLine:
    async with changing(runtime, actor) as book:
        [line] = await add_lines(book, await _pending_batch(book, batch_id), {"": new})
    return line


async def update(
    runtime: Runtime, actor: Actor, batch_id: int, line_id: int, change: DeliveryLineChange
) -> DeliveryLine:
    async with changing(runtime, actor) as book:
        batch = await _pending_batch(book, batch_id)
        before = await _line(book, batch_id, line_id)
        if (wanted := _changed(before, change)) == _changed(before, DeliveryLineChange()):
            return before
        if wanted.contract_line_id != before.contract_line_id:
            await check_bindings(book, batch, {"": wanted.contract_line_id}, are_new=True)
        await deliveries.update_line(book.db, line_id, wanted)
        after = await _line(book, batch_id, line_id)
        await audit.record(book.db, actor, DELIVERY_LINE.updated(line_id, before, after, _context(after)))
    return after


async def delete(runtime: Runtime, actor: Actor, batch_id: int, line_id: int) -> None:
    async with changing(runtime, actor) as book:
        await _pending_batch(book, batch_id)
        line = await _line(book, batch_id, line_id)
        await deliveries.delete_line(book.db, line_id)
        await audit.record(book.db, actor, DELIVERY_LINE.deleted(line_id, line, _context(line)))


async def add_lines(book: Book, batch: Delivery, new: Mapping[str, NewDeliveryLine]) -> list[DeliveryLine]:
    """Each line is keyed by its place in the request, which a refusal puts before the field's name."""
    if batch.line_count + len(new) > MAX_LINES:
        raise values.TOO_MANY_LINES(field="lines", limit=MAX_LINES)
    last = max((line.sort_order for line in await deliveries.lines_of(book.db, batch.id)), default=0)
    tidy = [
        LineValues(
            min(following, MAX_LINE_NO) if line.sort_order is None else line.sort_order,
            values.words(line.description, f"{place}description"),
            values.quantity(line.quantity, f"{place}quantity"),
            line.contract_line_id,
        )
        for following, (place, line) in enumerate(new.items(), last + 1)
    ]
    await check_bindings(
        book, batch, {place: line.contract_line_id for place, line in new.items()}, are_new=True
    )
    ids = set(await deliveries.add_lines(book.db, batch.id, tidy))
    lines = [line for line in await deliveries.lines_of(book.db, batch.id) if line.id in ids]
    events = [DELIVERY_LINE.created(line.id, line, _context(line), "ADDED") for line in lines]
    await audit.record(book.db, book.actor, *events)
    return lines


async def check_bindings(book: Book, batch: Delivery, bound: Mapping[str, int | None], are_new: bool) -> None:
    """A contract line must be of the batch's project, and of its contract if it has one."""
    wanted = {f"{place}contractLineId": line_id for place, line_id in bound.items() if line_id}
    known = {line.id: line for line in await book.many(contracts.get_lines, [*wanted.values()])}
    for field, line_id in wanted.items():
        if (line := known.get(line_id)) is None:
            raise NO_CONTRACT_LINE(field=field)
        check_line(line, batch.project_id, are_new, field)
        if batch.contract_id not in (None, line.contract_id):
            raise OTHER_CONTRACT(field=field, contractNo=line.contract_no)


def check_pending(batch: Delivery, field: str) -> None:
    if batch.status != "PENDING":
        raise FROZEN(field=field, status=batch.status)


def _changed(line: DeliveryLine, change: DeliveryLineChange) -> LineValues:
    return LineValues(
        given(change.sort_order, line.sort_order),
        values.words(given(change.description, line.description), "description"),
        values.quantity(line.quantity if change.quantity is UNSET else change.quantity, "quantity"),
        given(change.contract_line_id, line.contract_line_id),
    )


async def _batch(book: Book, batch_id: int) -> Delivery:
    return await book.one(deliveries.get_deliveries, batch_id, NOT_FOUND(field="batchId"))


async def _pending_batch(book: Book, batch_id: int) -> Delivery:
    batch = await _batch(book, batch_id)
    check_pending(batch, "batchId")
    return batch


async def _line(book: Book, batch_id: int, line_id: int) -> DeliveryLine:
    for line in await deliveries.lines_of(book.db, batch_id):
        if line.id == line_id:
            return line
    raise NOT_FOUND(field="lineId")


def _context(line: DeliveryLine) -> dict[str, int | str]:
    return {"batchId": line.batch_id, "description": line.description}
