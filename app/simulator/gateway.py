"""SAP Gateway as a client meets it: sign-in, client number, CSRF tokens, filters and paging."""

import re
import secrets
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from app.simulator import model
from app.simulator.mischief import Mischief, Step
from app.simulator.plant import Order, Plant, Row, SapError

PAGE_SIZE = 20
SESSION_COOKIE = "SAP_SESSIONID"
FILTER_TERM = re.compile(r"(\w+) eq '((?:[^']|'')*)'")
OPTIONS = {"$filter", "$expand", "$select", "$skiptoken", "$format"}


@dataclass(frozen=True)
class Access:
    """What is left empty is not asked for."""

    user: str = ""
    password: str = ""
    client: str = ""

    def admits(self, request: Request) -> bool:
        expected = b"Basic " + b64encode(f"{self.user}:{self.password}".encode())
        return not self.user or secrets.compare_digest(
            request.headers.get("authorization", "").encode(), expected
        )


class Gateway:
    def __init__(self, access: Access) -> None:
        self.access = access
        self.mischief = Mischief()
        self.reset()

    def reset(self) -> None:
        self.mischief.rules.clear()
        self.mischief.release()
        self.plant = Plant()
        self.tokens: dict[str, str] = {}
        self.received: Counter[Step] = Counter()

    async def serve(self, request: Request) -> Response:
        service, resource = request.path_params["service"], request.path_params.get("resource", "")
        body = await request.body()
        if request.method == "POST":
            self.received["post"] += 1
        if not self.access.admits(request) or self.access.client not in (
            "",
            request.query_params.get("sap-client"),
        ):
            return HTMLResponse("<html><body>Logon failed</body></html>", 401, {"WWW-Authenticate": "Basic"})
        if service in model.SERVICES and resource == "$metadata" and request.method == "GET":
            return Response(model.metadata(service), media_type="application/xml")
        step, work = self._route(request, service, resource, body)
        if step != "post":
            self.received[step] += 1
        rule = self.mischief.due(step)
        if rule and rule.do == "expire-token":
            self.tokens.clear()
        return await self.mischief.spoil(rule, work) if rule else work()

    def _route(
        self, request: Request, service: str, resource: str, body: bytes
    ) -> tuple[Step, Callable[[], Response]]:
        operations_of = re.fullmatch(rf"{model.ORDER.name}\('(\w+)'\)/{model.ORDER_OPERATIONS}", resource)
        match request.method, service, resource:
            case "GET", _, "" if service in model.SERVICES:
                return "token", lambda: self._service_root(request, service)
            case "GET", model.ORDER_SERVICE, model.ORDER.name:
                orders = [_order_row(request, order) for order in self.plant.orders.values()]
                return "orders", lambda: _page(request, orders, model.ORDER)
            case "GET", model.ORDER_SERVICE, _ if operations_of and operations_of[1] in self.plant.orders:
                operations = self.plant.orders[operations_of[1]].operation_rows()
                return "orders", lambda: _page(request, operations, model.OPERATION)
            case "GET", model.CONFIRMATION_SERVICE, model.CONFIRMATION.name:
                return "lookup", lambda: _page(request, self.plant.confirmations, model.CONFIRMATION)
            case "POST", model.CONFIRMATION_SERVICE, model.CONFIRMATION.name:
                return "post", lambda: self._post(request, body)
        raise SapError(404, "SIM/RESOURCE", f"Resource not found for {request.method} {service}/{resource}")

    def _service_root(self, request: Request, service: str) -> Response:
        response = _answer(request, {"EntitySets": [entity.name for entity in model.SERVICES[service]]})
        if request.headers.get("x-csrf-token", "").lower() == "fetch":
            session = secrets.token_hex()
            response.headers["X-CSRF-Token"] = self.tokens[session] = secrets.token_urlsafe()
            response.set_cookie(SESSION_COOKIE, session)
        return response

    def _post(self, request: Request, body: bytes) -> Response:
        token = self.tokens.get(request.cookies.get(SESSION_COOKIE, ""))
        if token is None or token != request.headers.get("x-csrf-token"):
            return PlainTextResponse("CSRF token validation failed", 403, {"X-CSRF-Token": "Required"})
        if not request.headers.get("content-type", "").startswith("application/json"):
            raise SapError(415, "SIM/MEDIA", "The simulator reads only application/json")
        return _answer(request, self.plant.confirm(msgspec.json.decode(body)), 201)


def _answer(request: Request, data: Row, status: int = 200) -> Response:
    if (
        "application/json" in request.headers.get("accept", "")
        or request.query_params.get("$format") == "json"
    ):
        return JSONResponse({"d": data}, status)
    return Response('<feed xmlns="http://www.w3.org/2005/Atom"/>', status, media_type="application/atom+xml")


def _order_row(request: Request, order: Order) -> Row:
    if request.query_params.get("$expand") == model.ORDER_OPERATIONS:
        return order.row() | {model.ORDER_OPERATIONS: {"results": order.operation_rows()}}
    link = request.url.replace(
        path=f"{request.url.path}('{order.order_no}')/{model.ORDER_OPERATIONS}", query=""
    )
    return order.row() | {model.ORDER_OPERATIONS: {"__deferred": {"uri": str(link)}}}


def _page(request: Request, rows: list[Row], entity: model.Entity) -> Response:
    query = request.query_params
    skipped = query.get("$skiptoken", "0")
    if {name for name in query if name.startswith("$")} - OPTIONS or not re.fullmatch("[0-9]{1,9}", skipped):
        raise SapError(400, "SIM/OPTION", "A query option is invalid")
    wanted = _terms(query.get("$filter", ""), entity)
    rows = [row for row in rows if all(row[name] == value for name, value in wanted)]
    end = int(skipped) + PAGE_SIZE
    page: Row = {"results": rows[int(skipped) : end]}
    if end < len(rows):
        # The link leaves sap-client out, which a client must be ready for.
        following = request.url.remove_query_params("sap-client").include_query_params(**{"$skiptoken": end})
        page["__next"] = str(following)
    return _answer(request, page)


def _terms(expression: str, entity: model.Entity) -> list[tuple[str, str]]:
    terms = list(FILTER_TERM.finditer(expression))
    if " and ".join(term[0] for term in terms) != expression or any(
        term[1] not in entity.properties for term in terms
    ):
        raise SapError(400, "SIM/FILTER", "The simulator filters only by: Property eq 'text', joined by and")
    return [(term[1], term[2].replace("''", "'")) for term in terms]
