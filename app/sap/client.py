"""The three things we ask of SAP: its orders, the confirmations of an operation, and to post one."""

import time
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any, Literal, Self
from urllib.parse import quote
from uuid import uuid4

import httpx
import msgspec

from app.core.errors import Fault, Refusal
from app.core.i18n import N_
from app.core.settings import Settings
from app.sap import odata
from app.sap.wire import Body, Confirmation, Operation, Order

ORDERS = "API_PRODUCTION_ORDER_2_SRV/A_ProductionOrder_2?$expand=to_ProductionOrderOperation"
CONFIRMATION_SERVICE = "API_PROD_ORDER_CONFIRMATION_2_SRV/"
CONFIRMATIONS = CONFIRMATION_SERVICE + "ProdnOrdConf2"
PROCESSED_BUT_ANSWER_GONE = "/IWBEP/CM_COS/005"

REFUSED = Fault("SAP_REFUSED", N_("SAP refused it: {sapMessage} ({sapCode})"), 424)
TOKEN_REJECTED = Fault("SAP_NOT_SENT", N_("SAP rejected its own CSRF token twice."), 424, "TOKEN")
TOO_LATE = Fault("SAP_NOT_SENT", N_("The time allowed for sending had passed."), 424, "TOO_LATE")


@dataclass(frozen=True)
class Outcome:
    """UNSENT and REFUSED are given only on proof that SAP booked nothing."""

    kind: Literal["POSTED", "UNSENT", "REFUSED", "UNKNOWN"]
    problem: Refusal | None = None
    confirmation: str | None = None
    warning: str | None = None


class Deadline:
    """Reads both clocks: the steady one stops while a machine is suspended, and the other can be set back."""

    def __init__(self, seconds: float) -> None:
        self._steady, self._wall = time.monotonic() + seconds, time.time() + seconds

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._steady or time.time() >= self._wall


class Departure:
    """Watches a POST from inside httpx, to stop it at the last moment or to prove that it never left."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline, self.stayed = deadline, False

    async def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.failed", ".start_tls.failed")):
            self.stayed = True
        # SAP cannot book a request without its body, even if the headers have gone.
        if (
            event.endswith((".send_request_headers.started", ".send_request_body.started"))
            and self.deadline.passed
        ):
            self.stayed = True
            raise TOO_LATE()


class SapMessage(msgspec.Struct):
    message: str


class SapClient:
    def __init__(self, settings: Settings) -> None:
        self._gateway = odata.Gateway(settings)
        self._token: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self._gateway.http.aclose()

    async def orders(self) -> list[tuple[Order, list[Operation]]]:
        address = self._gateway.address(ORDERS)
        return [
            (order, await self._gateway.complete(order.operations or odata.Feed(), address, Operation))
            for order in await self._gateway.read_all(address, Order)
        ]

    async def confirmations(self, order_no: str, operation: str) -> list[Confirmation]:
        condition = f"OrderID eq {_literal(order_no)} and OrderOperation eq {_literal(operation)}"
        address = self._gateway.address(f"{CONFIRMATIONS}?$filter={quote(condition, safe='')}")
        return await self._gateway.read_all(address, Confirmation)

    async def sign_in(self) -> str:
        """The session's CSRF token, fetched when there is none."""
        if self._token is None:
            address = self._gateway.address(CONFIRMATION_SERVICE)
            response = await self._gateway.request("GET", address, headers={"X-CSRF-Token": "Fetch"})
            token = response.headers.get("X-CSRF-Token", "")
            if not response.is_success or not token or not token.isascii() or token.lower() == "required":
                raise odata.unusable(response)
            self._token = token
        return self._token

    async def post(self, body: Body, deadline: Deadline) -> Outcome:
        for _ in range(2):
            token, departure = None, Departure(deadline)
            try:
                token = await self.sign_in()
                response = await self._send(body, token, departure)
            except Refusal as problem:
                return Outcome("UNSENT" if token is None or departure.stayed else "UNKNOWN", problem)
            if response.status_code != 403 or response.headers.get("X-CSRF-Token", "").lower() != "required":
                return _outcome(response)
            self._token = None
        return Outcome("UNSENT", TOKEN_REJECTED())

    async def _send(self, body: Body, token: str, departure: Departure) -> httpx.Response:
        headers = {
            "X-CSRF-Token": token,
            # New each time, since SAP replays failures too. It guards against a proxy that repeats a request.
            "RequestID": uuid4().hex.upper(),
            "RepeatabilityCreation": formatdate(usegmt=True),
        }
        address = self._gateway.address(CONFIRMATIONS)
        return await self._gateway.request(
            "POST", address, json=body, headers=headers, extensions={"trace": departure.trace}
        )


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _outcome(response: httpx.Response) -> Outcome:
    answer = odata.decode(response, odata.Answer[Confirmation])
    if response.is_success and answer and answer.d.number:
        return Outcome("POSTED", confirmation=answer.d.number, warning=_warning(response))
    error = odata.error_params(response)
    if (
        response.is_client_error
        and error
        and PROCESSED_BUT_ANSWER_GONE not in response.text.replace("\\/", "/")
    ):
        return Outcome("REFUSED", REFUSED(**error))
    return Outcome("UNKNOWN", odata.unusable(response))


def _warning(response: httpx.Response) -> str | None:
    header = response.headers.get("sap-message")
    try:
        return header and odata.printable(msgspec.json.decode(header, type=SapMessage).message)
    except msgspec.DecodeError:
        return odata.printable(header or "")
