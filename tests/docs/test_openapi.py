import json
import re
from typing import Annotated

import msgspec
import pytest

from app.api.registry import ROUTERS
from app.core.permissions import Permission
from app.http import openapi
from app.http.call import Call
from app.http.downloads import NotModified, WorkbookResponse
from app.http.routing import Accepted, Header, Router
from app.http.uploads import Upload
from tests.docs.generated import DOCS


@pytest.fixture(scope="module")
def document():
    return openapi.document(ROUTERS)


def operations(document):
    return [operation for methods in document["paths"].values() for operation in methods.values()]


def resolve(document, reference):
    for step in reference.removeprefix("#/").split("/"):
        document = document[step]
    return document


def test_anyone_is_served_the_snapshot(site):
    served = site.client().get("/openapi.json").json()
    assert served == json.loads((DOCS / "openapi.json").read_text(encoding="utf-8")), "Run `make docs`."


def test_every_route_has_its_own_id_and_a_summary(document):
    ids = {operation["operationId"] for operation in operations(document) if operation["summary"]}
    assert len(ids) == sum(len(router.endpoints) for router in ROUTERS)


def test_every_reference_leads_somewhere(document):
    references = set(re.findall(r'"\$ref": "(.*?)"', json.dumps(document)))
    assert references and all(resolve(document, reference) for reference in references)


def test_a_route_is_described_by_its_signature():
    class Options(msgspec.Struct, rename="camel"):
        header_row: Annotated[int, msgspec.Meta(ge=1)] = 1

    Started, Done = (msgspec.defstruct("Same", [(name, int)]) for name in ("started", "done"))
    router = Router("/things", "Things", wrapped=True)

    @router.post("/{thingNo:path}", Permission.PLAN)
    async def send(
        call: Annotated[Call, Header("Prefer", "Waits.")], thing_no: str, upload: Upload, form: Options
    ) -> Accepted[Started] | Done: ...

    @router.get("", Permission.READ)
    async def fetch(call: Call, query: Options) -> WorkbookResponse | NotModified | None: ...

    document = openapi.document([router])
    sending, fetching = document["paths"]["/things/{thingNo}"]["post"], document["paths"]["/things"]["get"]

    def data_fields(status):
        wrapper = resolve(document, sending["responses"][status]["content"][openapi.JSON]["schema"]["$ref"])
        return list(resolve(document, wrapper["properties"]["data"]["$ref"])["properties"])

    row_number = {"type": "integer", "minimum": 1, "default": 1}
    form = sending["requestBody"]["content"]["multipart/form-data"]["schema"]
    assert (form["required"], form["properties"]["headerRow"]) == (["file"], row_number)
    assert [each.get("name") for each in sending["parameters"][:2]] == ["thingNo", "Prefer"]
    assert (data_fields("202"), data_fields("200")) == (["started"], ["done"])
    assert list(sending["responses"]["202"]["headers"]) == ["Location"]
    assert sending["description"] == "Needs the permission `sap:plan`: Administrator, Planner."
    assert fetching["parameters"][0]["schema"] == row_number
    assert list(fetching["responses"]) == ["200", "204", "304", "default"]
    assert list(fetching["responses"]["200"]["content"]) == [WorkbookResponse.media_type]
