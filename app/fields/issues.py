"""What is wrong with a row, or worth a second look."""

from typing import Any, Literal

import msgspec

from app.core.errors import Fault, Params

Severity = Literal["ERROR", "WARNING"]


class Issue(msgspec.Struct, frozen=True):
    """Stored as it is, so its params never hold a personal value."""

    field: str
    code: str
    params: Params
    severity: Severity


def error(fault: Fault, field: str, /, **params: Any) -> Issue:
    return Issue(field, fault.code, fault.params(**params), "ERROR")


def warning(fault: Fault, field: str, /, **params: Any) -> Issue:
    return Issue(field, fault.code, fault.params(**params), "WARNING")
