import pytest

from tests.imports.samples import SAMPLES, order_line
from tests.support.importing import Batch, as_xlsx, data, import_rows, preview, records, refusal, upload

ORDERS = "purchase-order"
THEIR_WORDS = {"Article": "skuCode", "Pieces": "quantity", "Net each": "unitPrice"}
OUR_FACTS = {"poNo": "PO-Q1", "supplierCode": "SUP-EXAMPLE-001", "currencyCode": "EUR"}


def quotation(sku, lines):
    letterhead = [
        ["Example Works GmbH"],
        ["1 Example Road"],
        [],
        ["Quotation", "Q-2026-7"],
        ["Note", "Net 30"],
        [],
    ]
    items = [[f"Item {number}", sku, number, 10.5] for number in range(1, lines + 1)]
    return as_xlsx([*letterhead, ["Description", *THEIR_WORDS], *items, ["Total", None, None, 8610]])


def test_a_suppliers_quotation_becomes_an_order_and_its_layout_is_remembered(buyer, org):
    failed = preview(buyer, ORDERS, quotation("SKU-EXAMPEL-001", 40))
    assert failed["errorSummary"]["code"] == "IMPORT_COLUMN_MISSING"
    sample = failed.detail()["sample"]
    assert sample["headerRow"] == 7
    assert [(column["header"], column["cells"][0]) for column in sample["columns"]] == [
        ("Description", "Item 1"),
        ("Article", "SKU-EXAMPEL-001"),
        ("Pieces", "1"),
        ("Net each", "10.5"),
    ]
    assert Batch(org.admin, failed.id).detail()["sample"] is None

    mapped = failed.revise(columns=THEIR_WORDS, constants=OUR_FACTS, numberLines=True)
    assert mapped["errorRows"] == 41
    assert [warning["params"]["header"] for warning in mapped["warnings"]] == ["Description"]
    (fix,) = mapped["causes"][0]["fixes"]
    assert (fix["value"], fix["rows"], fix["suggestions"][0]) == ("SKU-EXAMPEL-001", 40, "SKU-EXAMPLE-001")

    fixed = mapped.revise(
        replace=[{"field": "skuCode", "from": fix["value"], "to": "SKU-EXAMPLE-001"}], dropRows=[48]
    )
    assert (mapped["status"], mapped["errorRows"]) == ("SUPERSEDED", 41)
    data(fixed.confirm())
    lines = [
        (line["poNo"], line["lineNo"], line["quantity"], line["unitPrice"]) for line in records(buyer, ORDERS)
    ]
    assert lines == [("PO-Q1", str(number), str(number), "10.5") for number in range(1, 41)]

    again = preview(org.client("SupplyChain"), ORDERS, quotation("SKU-EXAMPLE-002", 1))
    assert again["errorSummary"]["params"]["fields"] == ["poNo", "supplierCode", "currencyCode", "lineNo"]
    again = again.revise(constants=OUR_FACTS | {"poNo": "PO-Q2"}, numberLines=True, dropRows=[9])
    assert again.errors == set()
    assert "IMPORT_MAPPING_REMEMBERED" in [warning["code"] for warning in again["warnings"]]


def test_only_a_confirmed_map_is_remembered_and_only_in_its_organisation(org, site):
    rows = [["Ref", "Called"], ["M-1", "Arm"]]
    mapped = preview(org.admin, "master-model", rows).revise(columns={"ref": "code", "B": "name"})
    assert preview(org.client("RobotManagerRLE"), "master-model", rows)["status"] == "FAILED"
    data(mapped.confirm())
    assert (
        preview(org.admin, "master-model", [["CALLED", "Ref"], ["Base", "M-2"]]).payloads[0]["code"] == "M-2"
    )
    assert preview(site.organization().admin, "master-model", rows)["status"] == "FAILED"


def test_an_order_waits_for_its_supplier_with_its_corrections_intact(buyer):
    waiting = preview(buyer, ORDERS, [order_line(1) | {"supplierCode": "NEW-1", "quantity": "three"}])
    waiting = waiting.revise(edits=[{"rowNo": 2, "field": "quantity", "value": 3}])
    assert waiting.errors == {(2, "supplierCode", "IMPORT_FK_NOT_FOUND")}
    import_rows(buyer, "master-supplier", [{"code": "New-1", "name": "Newcomer"}])
    assert waiting["status"] == "VALIDATED"
    data(waiting.revise().confirm())
    assert [(line["supplierCode"], line["quantity"]) for line in records(buyer, ORDERS)] == [("New-1", "3")]


def test_an_option_settles_what_is_ambiguous_and_can_be_taken_back(buyer):
    batch = preview(buyer, ORDERS, [order_line(1) | {"expectedDate": "03/04/2026", "unitPrice": "1,234"}])
    assert {field for _, field, _ in batch.errors} == {"expectedDate", "unitPrice"}
    settled = batch.revise(dateOrder="DMY").revise(decimalMark=",")
    assert (settled.payloads[0]["expectedDate"], settled.payloads[0]["unitPrice"]) == ("2026-04-03", "1.234")
    assert {field for _, field, _ in settled.revise(dateOrder=None).errors} == {"expectedDate"}


def test_a_correction_settles_nothing_for_other_rows(buyer):
    batch = preview(
        buyer, ORDERS, [order_line(1) | {"unitPrice": "1,234"}, order_line(2) | {"unitPrice": "?"}]
    )
    edited = batch.revise(edits=[{"rowNo": 3, "field": "unitPrice", "value": "10.5"}])
    assert edited.errors == {(2, "unitPrice", "IMPORT_TYPE_MISMATCH")}


def test_corrections_apply_in_the_order_that_they_were_made(buyer):
    batch = preview(buyer, ORDERS, [order_line(number) | {"note": "a"} for number in (1, 2, 3)])
    batch = batch.revise(edits=[{"rowNo": 2, "field": "note", "value": "b"}])
    batch = batch.revise(
        replace=[{"field": "note", "from": "b", "to": "c"}],
        edits=[{"rowNo": 3, "field": "note", "value": None}],
    )
    assert [payload["note"] for payload in batch.payloads] == ["c", None, "a"]


def test_lines_are_numbered_for_each_order_without_the_dropped_ones(buyer):
    rows = [order_line(1) | {"poNo": number, "lineNo": None} for number in ("A", "B", "a", "A")]
    batch = preview(buyer, ORDERS, rows).revise(numberLines=True, dropRows=[2])
    assert [(line["poNo"], line["lineNo"]) for line in batch.payloads] == [("B", "1"), ("a", "1"), ("a", "2")]
    assert batch.revise(restoreRows=[2])["totalRows"] == 4
    assert batch.revise(dropRows=[3, 4, 5])["errorSummary"]["code"] == "IMPORT_FILE_EMPTY"


def test_one_of_two_columns_with_the_same_header_can_be_chosen(org):
    failed = preview(org.admin, "master-model", [["code", "name", "Name"], ["M-1", "Short", "Long"]])
    assert failed["errorSummary"]["params"]["columns"] == ["B", "C"]
    chosen = failed.revise(columns={"C": "name"})
    assert chosen.payloads[0]["name"] == "Long"
    assert [warning["params"]["column"] for warning in chosen["warnings"]] == ["B"]
    assert preview(org.admin, "master-model", chosen.report().content).payloads == chosen.payloads


def test_editing_a_column_that_an_update_lacks_touches_that_row_alone(org):
    import_rows(org.admin, "master-model", SAMPLES["master-model"].rows(2))
    batch = preview(org.admin, "master-model", [["code"], ["C-00001"], ["C-00002"]], mode="update")
    data(batch.revise(edits=[{"rowNo": 3, "field": "description", "value": "New"}]).confirm())
    assert [model["description"] for model in records(org.admin, "master-model")] == ["An arm", "New"]


def test_a_correction_that_finds_nothing_is_warned_of(buyer):
    batch = preview(buyer, ORDERS, [order_line(1)]).revise(
        dropRows=[9], columns={"Remark": "note"}, replace=[{"field": "note", "from": "x", "to": "y"}]
    )
    assert sorted(warning["params"]["reason"] for warning in batch["warnings"]) == ["column", "rows", "value"]


@pytest.mark.parametrize(
    ("revision", "field"),
    [
        ({"edits": [{"rowNo": 2, "field": "nmae", "value": "x"}]}, "edits"),
        ({"edits": [{"rowNo": 0, "field": "name", "value": "x"}]}, "edits[0].rowNo"),
        ({"edits": [{"rowNo": 2, "field": "name", "value": "a\0"}]}, "edits[0].value"),
        ({"constants": {"name": 10**30}}, "constants[...]"),
        ({"columns": {"A": "name", "B": "name"}}, "columns"),
        ({"numberLines": True}, "numberLines"),
        ({"dropRow": [2]}, "dropRow"),
        ({"mode": "merge"}, "mode"),
    ],
)
def test_a_revision_that_makes_no_sense_is_refused_and_supersedes_nothing(org, revision, field):
    batch = preview(org.admin, "master-model", SAMPLES["master-model"].rows(1))
    assert refusal(batch.post("revise", **revision))["details"]["field"] == field
    assert batch["status"] == "VALIDATED"


def test_a_written_upload_cannot_be_revised(org):
    first = preview(org.admin, "master-model", SAMPLES["master-model"].rows(1))
    second = first.revise()
    data(second.confirm())
    assert refusal(second.post("revise"), 409)["code"] == "IMPORT_BATCH_ALREADY_CONFIRMED"
    assert refusal(first.post("revise"), 409)["code"] == "IMPORT_BATCH_EXPIRED"


def test_a_wrong_option_is_named(org):
    assert (
        refusal(upload(org.admin, "master-model", [["code"]], dateOrder="YMD"))["details"]["field"]
        == "dateOrder"
    )
