"""Importing as a user does, over HTTP."""

import csv
import io

import openpyxl

from app.importers.registry import IMPORTERS
from tests.support.site import wait_until

WAIT = {"Prefer": "wait=60"}
BATCHES = "/robot-manager/import/batches"


def table(rows):
    """Dicts become a header and rows under it. Lists stay as they are."""
    if not rows or not isinstance(rows[0], dict):
        return rows
    headers = list(dict.fromkeys(name for row in rows for name in row))
    return [headers, *([row.get(name) for name in headers] for row in rows)]


def as_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in table(rows):
        workbook.active.append(row)
    return saved(workbook)


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table(rows))
    return text.getvalue().encode(encoding)


def saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def opened(answer):
    assert answer.status_code == 200, answer.text
    return openpyxl.load_workbook(io.BytesIO(answer.content))


def cells(answer):
    return [list(row) for row in opened(answer).worksheets[0].values]


def data(answer, status=200):
    assert answer.status_code == status, answer.text
    return answer.json()["data"]


def refusal(answer, status=400):
    assert answer.status_code == status, answer.text
    return answer.json()["error"]


def upload(client, type, rows, *, name="upload.xlsx", headers=WAIT, **options):
    content = rows if isinstance(rows, bytes) else as_csv(rows)
    return client.post(
        f"/robot-manager/import/{type}/preview",
        files={"file": (name, content)},
        data=options,
        headers=headers,
    )


def preview(client, type, rows, **options):
    return Batch.of(client, upload(client, type, rows, **options))


def import_rows(client, type, rows, **options):
    batch = preview(client, type, rows, **options)
    assert batch.errors == set(), batch.messages
    assert data(batch.confirm())["status"] == "COMPLETED"
    return batch


def import_examples(client, *types):
    for type in types:
        import_rows(client, type, list(IMPORTERS[type].examples))


def records(client, type, **query):
    page = data(client.get(f"/robot-manager/records/{type}", params={"limit": 1000, **query}))
    # The total is kept by triggers, so every test that lists records also shows that they kept up.
    remaining = page["total"] - (page["page"] - 1) * page["limit"]
    assert len(page["items"]) == max(0, min(remaining, page["limit"]))
    return page["items"]


def delete(client, type, record):
    return client.delete(f"/robot-manager/records/{type}/{record['id']}")


def export(client, type):
    return client.get(f"/robot-manager/records/{type}/export.xlsx")


class Batch:
    """Always read afresh: `batch["status"]`, `batch.entries`."""

    def __init__(self, client, id):
        self.client, self.id, self.path = client, id, f"{BATCHES}/{id}"

    @classmethod
    def of(cls, client, answer):
        """The batch that an answer names, even if it failed."""
        body = answer.json()
        named = body["data"] if body["success"] else body["error"]["details"]
        assert "batchId" in named, body
        return cls(client, named["batchId"])

    def detail(self, **query):
        return data(self.client.get(self.path, params=query))

    def __getitem__(self, name):
        return self.detail(limit=0)["batch"][name]

    @property
    def entries(self):
        return self.detail()["entries"]

    @property
    def payloads(self):
        return [entry["payload"] for entry in self.entries]

    @property
    def issues(self):
        return [issue for entry in self.entries for issue in entry["errorDetail"]]

    @property
    def messages(self):
        return [self["errorSummary"], *((issue["cell"], issue["message"]) for issue in self.issues[:10])]

    @property
    def errors(self):
        return {(i["rowNo"], i["field"], i["code"]) for i in self.issues if i["severity"] == "ERROR"}

    def post(self, action, headers=WAIT, **body):
        return self.client.post(f"{self.path}/{action}", json=body, headers=headers)

    def confirm(self, **body):
        return self.post("confirm", **body)

    def undo(self):
        return self.post("undo")

    def revise(self, **body):
        return Batch.of(self.client, self.post("revise", **body))

    def report(self, **headers):
        return self.client.get(f"{self.path}/error-report.xlsx", headers=headers)

    def settled(self):
        running = ("PENDING", "VALIDATING", "IMPORTING", "UNDOING")
        return wait_until(lambda: (status := self["status"]) not in running and status)
