"""People at work. They know only HTTP, and write down what they sent and were told."""

import time
from dataclasses import dataclass
from itertools import count

import httpx

from app.sap.approvals import CLOSED, SAME_USER
from tests.chaos.rig import PATIENCE_SECONDS
from tests.imports.samples import order_line
from tests.sap.plant import WORK
from tests.support.importing import BATCHES, as_csv

RUNNING = ("PENDING", "VALIDATING", "IMPORTING", "UNDOING")
SAP_ORDERS = [str(number) for number in range(2_000_000, 2_000_200)]
POLL_SECONDS = 0.1


def eventually(attempt, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"{what} did not end"
        time.sleep(POLL_SECONDS)
    return result


def send(client, method, path, tolerated=(), **request):
    """Repeats a request until it is answered. An error with a tolerated code gives None."""

    def attempt():
        try:
            answer = client.request(method, path, **request)
        except httpx.TransportError:
            return None
        return answer if answer.status_code != 503 else None

    answer = eventually(attempt, f"{method} {path}")
    body = answer.json()
    if answer.is_success:
        return body.get("data", body)
    assert body["error"]["code"] in tolerated, f"{method} {path} answered {answer.text}"
    return None


@dataclass
class Upload:
    id: str
    type: str
    rows: list[dict]
    error_rows: int
    confirmed: bool = False
    # The last that its user saw.
    status: str = "PENDING"


class User:
    def __init__(self, client, random):
        self.client, self.random = client, random
        self.uploads = []
        # The bodies that were given their second approval, by key.
        self.approved = {}
        self._numbers = count(1)

    def new_code(self):
        return f"{self.client.user.name}-{next(self._numbers)}".upper()

    def preview(self, type, rows, mode="create", error_rows=0):
        started = send(
            self.client,
            "POST",
            f"/robot-manager/import/{type}/preview",
            files={"file": ("upload.csv", as_csv(rows))},
            data={"mode": mode},
            headers={"Idempotency-Key": self.new_code()},
        )
        self.uploads.append(upload := Upload(started["batchId"], type, rows, error_rows))
        self._follow(upload)
        return upload

    def import_rows(self, type, rows, mode="create"):
        upload = self.preview(type, rows, mode)
        if upload.status == "VALIDATED":
            upload.confirmed = True
            self.ask(upload, "confirm")
        return upload

    def ask(self, upload, action):
        # If the first answer was lost, the repeat finds the work begun.
        begun = ("IMPORT_BATCH_ALREADY_CONFIRMED", "IMPORT_BATCH_ILLEGAL_STATUS")
        send(self.client, "POST", f"{BATCHES}/{upload.id}/{action}", begun, json={})
        self._follow(upload)

    def _follow(self, upload):
        def has_ended():
            upload.status = send(self.client, "GET", f"{BATCHES}/{upload.id}?limit=0")["batch"]["status"]
            return upload.status not in RUNNING

        eventually(has_ended, f"batch {upload.id}")


class Buyer(User):
    def work(self):
        code, size = self.new_code(), self.random.choice((10, 100, 1000))
        mistaken, updated, undone = (self.random.random() < odds for odds in (0.2, 0.4, 0.3))
        rows = [order_line(n) | {"poNo": f"{code}-{(n + 1) // 2}"} for n in range(1, size + 1)]
        if mistaken:
            self.preview("purchase-order", [*rows[:-1], rows[-1] | {"quantity": "many"}], error_rows=1)
        upload = self.import_rows("purchase-order", rows)
        if updated and upload.status == "COMPLETED":
            upload = self.import_rows("purchase-order", [row | {"quantity": "7"} for row in rows], "update")
        if undone and upload.status == "COMPLETED":
            self.ask(upload, "undo")


class Registrar(User):
    def work(self):
        code, size = self.new_code(), self.random.choice((5, 50))
        rows = [{"snCode": f"{code}-{n}", "projectCode": "PRJ-EXAMPLE-001"} for n in range(size)]
        self.import_rows("license-sn", rows)


class Planner(User):
    def __init__(self, plant, random):
        super().__init__(plant.planner, random)
        self.plant = plant

    def work(self):
        code = self.new_code()
        rows = [
            WORK | {"versionNo": code, "workOrderNo": f"{code}-{n}", "orderNo": order}
            for n, order in enumerate(self.random.sample(SAP_ORDERS, self.random.choice((5, 30))))
        ]
        last_words = [self.random.choice(("approve",) * 6 + ("reject", None)) for _ in range(3)]
        if self.import_rows("work-order", rows).status == "COMPLETED":
            versions = send(self.client, "GET", "/api/sap/versions?limit=1000")["items"]
            [version_id] = [version["id"] for version in versions if version["versionNo"] == code]
            for last_word in last_words:
                self._push(version_id, last_word)
        self._settle_unknown()

    def _push(self, version_id, last_word):
        """Whatever of the version is still unsent."""
        body = {"versionId": version_id}
        staged = send(self.client, "POST", "/api/sap/outbound/stage", ["SAP_NOTHING_TO_SEND"], json=body)
        if staged:
            self._decide(self.plant.first, staged, "approve")
            if last_word == "approve":
                self.approved |= {item["idemKey"]: item["body"] for item in staged["items"]}
            if last_word:
                self._decide(self.plant.second, staged, last_word)
            if last_word == "approve":
                self._follow_execution(staged)

    def _decide(self, approver, staged, decision):
        body = {"confirmId": staged["confirmId"], "paramsHash": staged["paramsHash"], "decision": decision}
        send(approver, "POST", "/api/actions/confirm", (SAME_USER.code, CLOSED.code), json=body)

    def _follow_execution(self, staged):
        execution_id = send(self.client, "GET", f"/api/actions/{staged['confirmId']}")["executionId"]
        path = f"/api/sap/executions/{execution_id}"
        eventually(lambda: send(self.client, "GET", path)["finishedAt"], f"execution {execution_id}")

    def _settle_unknown(self):
        """Claims blindly that each was not posted, and sends it again if that is believed."""
        refusals = ("SAP_SETTLE_TOO_EARLY", "SAP_RECEIPT_FOUND", "SAP_RECEIPT_SETTLED", "SAP_UNAVAILABLE")
        for receipt in send(self.client, "GET", "/api/sap/receipts?status=UNKNOWN")["items"]:
            path = f"/api/sap/receipts/{receipt['idemKey']}/resolve"
            if send(self.plant.first, "POST", path, refusals, json={"posted": False, "reason": "Not seen"}):
                execution = send(self.client, "GET", f"/api/sap/executions/{receipt['executionId']}")
                self._push(execution["versionId"], "approve")
