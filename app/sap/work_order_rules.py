"""A work order's fields and rules, the same for an import and for an edit."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from app.core.errors import Fault
from app.core.i18n import N_
from app.fields import Boolean, Code, DateTime, Number, Value
from app.fields.issues import Issue, error
from app.sap import selection
from app.sap.keys import normal_number, normal_operation
from app.sap.wire import MAX_QUANTITY

RULE = "IMPORT_BUSINESS_RULE_VIOLATION"
ENDS_FIRST = Fault(RULE, N_("The end is before the start."), reason="end-before-start")
NO_ORDER = Fault(RULE, selection.NO_ORDER.message, reason="order-not-in-sap")
NO_OPERATION = Fault(RULE, selection.NO_OPERATION.message, reason="operation-not-in-sap")

FIELDS = (
    Code(
        "versionNo",
        N_("Version number"),
        required=True,
        aliases=("Version", "Schedule version", "版本", "排程版本"),
    ),
    Code(
        "workOrderNo",
        N_("Work order number"),
        required=True,
        description=N_("The same in every version: SAP gets each number only once. 0012 counts as 12."),
        aliases=("Work order", "工单", "工单号", "生产工单"),
    ),
    Code(
        "orderNo",
        N_("Production order"),
        required=True,
        description=N_("The number of an order synced from SAP. Leading zeros do not matter."),
        aliases=("Order", "Order number", "AUFNR", "订单号", "生产订单号"),
    ),
    Code("operation", N_("Operation"), required=True, aliases=("Operation number", "工序号")),
    Code("equipment", N_("Equipment"), required=True, aliases=("Machine", "设备编号")),
    DateTime("start", N_("Start time"), required=True, aliases=("开始",)),
    DateTime("end", N_("End time"), required=True, aliases=("结束",)),
    Number(
        "reportedQuantity",
        N_("Reported quantity"),
        places=3,
        minimum=0,
        maximum=MAX_QUANTITY,
        description=N_("What was really made. Leave it blank until that is known."),
    ),
    Boolean("frozen", N_("Frozen"), default=False, description=N_("A frozen work order is not sent to SAP.")),
)


def spell_as_sap(values: dict[str, Value]) -> None:
    for name, normal in (("orderNo", normal_number), ("operation", normal_operation)):
        if isinstance(typed := values.get(name), str):
            values[name] = normal(typed)


def check_times(values: Mapping[str, Value]) -> Iterator[Issue]:
    start, end = values["start"], values["end"]
    if (
        isinstance(start, str)
        and isinstance(end, str)
        and datetime.fromisoformat(end) < datetime.fromisoformat(start)
    ):
        yield error(ENDS_FIRST, "end")


def check_place(values: Mapping[str, Value], operations: Mapping[str, Mapping[str, str]]) -> Iterator[Issue]:
    order_no, operation = values["orderNo"], values["operation"]
    if not isinstance(order_no, str):
        return
    if order_no not in operations:
        yield error(NO_ORDER, "orderNo", orderNo=order_no, value=order_no)
    elif operation is not None and operation not in operations[order_no]:
        known = sorted(operations[order_no])[:3]
        yield error(
            NO_OPERATION,
            "operation",
            orderNo=order_no,
            operation=operation,
            value=operation,
            suggestions=known,
        )
