"""Written once, and run for every importer that each applies to."""

from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from app.fields import Text
from app.importers.registry import IMPORTERS
from app.imports.template import template_workbook
from tests.imports.samples import SAMPLES, types_where
from tests.support.importing import (
    Batch,
    as_xlsx,
    data,
    delete,
    import_rows,
    opened,
    preview,
    records,
    refusal,
    saved,
    upload,
)


def only(applies):
    return pytest.mark.parametrize("each", types_where(applies), indirect=True)


def fields_of(importer, *kinds):
    return [field.name for field in importer.fields if field.kind in kinds]


def failure(each, content):
    error = refusal(upload(each.user, each.type, content))
    batch = Batch(each.user, error["details"]["batchId"])
    assert (batch["status"], batch["errorSummary"]["code"]) == ("FAILED", error["code"])
    return error


def errors_with(each, changes):
    """The errors of a file whose second row is changed."""
    first, second = each.sample.rows(2)
    return preview(each.user, each.type, [first, second | changes]).errors


def test_files_that_cannot_be_used(each):
    whole = as_xlsx(each.sample.rows(2))
    assert failure(each, whole[: len(whole) // 2])["code"] == "IMPORT_FILE_INVALID"
    too_large = upload(each.user, each.type, b"x" * (10 * 1024 * 1024 + 1))
    assert refusal(too_large, 413)["code"] == "IMPORT_FILE_TOO_LARGE"
    for empty in (b"", saved(openpyxl.Workbook()), template_workbook(each.importer, "zh-CN")):
        assert failure(each, empty)["code"] == "IMPORT_FILE_EMPTY"
    assert preview(each.user, each.type, whole)["status"] == "VALIDATED"


def test_data_sheet_missing(each):
    template = opened(each.user.get(f"/robot-manager/import/{each.type}/template"))
    template.remove(template.worksheets[0])
    assert failure(each, saved(template))["code"] == "IMPORT_SHEET_MISSING"


def test_column_missing(each):
    name = [field.name for field in each.importer.fields if field.required][-1]
    error = failure(each, [{field: value for field, value in each.sample.row(1).items() if field != name}])
    assert (error["code"], error["details"]["field"]) == ("IMPORT_COLUMN_MISSING", name)


def test_wrong_types(each):
    typed = dict.fromkeys(fields_of(each.importer, "number", "date", "datetime", "boolean"), "several")
    wrong = typed | {fields_of(each.importer, "string")[-1]: "x" * 5000}
    assert errors_with(each, wrong) == {(3, name, "IMPORT_TYPE_MISMATCH") for name in wrong}


def test_required_cell_blank(each):
    for name in [field.name for field in each.importer.fields if field.required]:
        assert (3, name, "IMPORT_REQUIRED_MISSING") in errors_with(each, {name: " "})


@only(lambda importer: fields_of(importer, "enum"))
def test_enum_invalid(each):
    wrong = dict.fromkeys(fields_of(each.importer, "enum"), "ELSEWHERE")
    assert errors_with(each, wrong) == {(3, name, "IMPORT_ENUM_INVALID") for name in wrong}


@only(lambda importer: importer.references)
def test_reference_not_found(each):
    wrong = {field.name: "NOBODY" for field in each.importer.references}
    assert errors_with(each, wrong) == {(3, name, "IMPORT_FK_NOT_FOUND") for name in wrong}


def test_duplicate_key_in_the_file_and_in_the_records(each):
    row, key = each.sample.row(1), each.importer.key
    twin = row | {key[0]: row[key[0]].lower()}
    assert preview(each.user, each.type, [row, twin]).errors == {(3, key[-1], "IMPORT_DUPLICATE_KEY")}
    import_rows(each.user, each.type, [row])
    assert preview(each.user, each.type, [twin]).errors == {(2, key[0], "IMPORT_DUPLICATE_KEY")}


@only(lambda importer: SAMPLES[importer.type].broken)
def test_business_rule(each):
    found = {(row, code) for row, _, code in errors_with(each, each.sample.broken)}
    assert found == {(3, "IMPORT_BUSINESS_RULE_VIOLATION")}


def test_a_thousand_full_rows_pass_and_one_more_is_refused(each):
    rows = each.sample.rows(1001)
    error = failure(each, rows)
    assert (error["code"], error["details"]["actual"]) == ("IMPORT_ROW_LIMIT", 1001)
    longest = max(
        (field for field in each.importer.fields if isinstance(field, Text)),
        key=lambda f: f.max_length,
        default=None,
    )
    rows = [row | ({longest.name: "长" * longest.max_length} if longest else {}) for row in rows[:1000]]
    batch = import_rows(each.user, each.type, rows)
    stored = records(each.user, each.type)
    assert [{name: record[name] for name in row} for record, row in zip(stored, rows, strict=True)] == rows
    assert [entry["entityIds"] for entry in batch.entries] == [[record["id"]] for record in stored]


def test_confirm_with_errors(each):
    first, second = each.sample.rows(2)
    batch = preview(each.user, each.type, [first, second | {each.importer.key[0]: None}])
    assert (batch["status"], batch["successRows"], batch["errorRows"]) == ("VALIDATED", 1, 1)
    assert refusal(batch.confirm())["code"] == "IMPORT_BATCH_HAS_ERRORS"
    assert records(each.user, each.type) == []


def test_two_confirms_at_once_and_a_third_later(each):
    batch = preview(each.user, each.type, each.sample.rows(4))
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: batch.confirm(), range(2)))
    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert refusal(batch.confirm(), 409)["code"] == "IMPORT_BATCH_ALREADY_CONFIRMED"
    assert len(records(each.user, each.type)) == 4


def test_another_organisation_sees_nothing(each, site):
    batch = import_rows(each.user, each.type, each.sample.rows(1))
    stranger = Batch(site.organization().admin, batch.id)
    answers = [stranger.client.get(batch.path), stranger.client.delete(batch.path), stranger.report()]
    answers += [
        stranger.post(f"{by}{action}") for action in ("confirm", "revise", "undo") for by in ("", "admin-")
    ]
    assert {refusal(answer, 404)["code"] for answer in answers} == {"IMPORT_BATCH_NOT_FOUND"}
    assert records(stranger.client, each.type) == []
    assert delete(stranger.client, each.type, records(each.user, each.type)[0]).status_code == 404


@only(lambda importer: any(field.required for field in importer.references))
def test_reference_deleted_after_the_preview(each, site):
    rows = each.sample.rows(3)
    batch = preview(each.user, each.type, rows)
    field = [field for field in each.importer.references if field.required][-1]
    for record in records(each.user, field.target, q=rows[0][field.name]):
        data(delete(each.user, field.target, record))
    assert refusal(batch.confirm())["code"] == "IMPORT_REFS_CHANGED_RETRY"
    assert batch["status"] == "FAILED"
    assert (2, field.name, "IMPORT_FK_NOT_FOUND") in batch.errors
    assert records(each.user, each.type) == []


def test_key_taken_after_the_preview(each):
    batch = preview(each.user, each.type, each.sample.rows(3))
    import_rows(each.org.client("Administrator"), each.type, [each.sample.row(3)])
    assert refusal(batch.confirm())["code"] == "IMPORT_REFS_CHANGED_RETRY"
    assert len(records(each.user, each.type)) == 1


def test_file_changed_after_the_preview(each):
    batch = preview(each.user, each.type, each.sample.rows(1))
    assert refusal(batch.confirm(fileHash="0" * 64))["code"] == "IMPORT_FILE_TAMPERED"
    assert data(batch.confirm(fileHash=batch["fileHash"]))["successRows"] == 1


@only(lambda importer: SAMPLES[importer.type].warned)
def test_rows_with_warnings_are_imported(each):
    rows = each.sample.rows(100)[::-1]
    rows[1:6] = [row | each.sample.warned for row in rows[1:6]]
    batch = import_rows(each.user, each.type, rows)
    assert (batch["successRows"], batch["warningRows"], batch["errorRows"]) == (100, 5, 0)
    assert len(records(each.user, each.type)) == 100


def test_every_importer_has_a_sample():
    assert set(SAMPLES) == set(IMPORTERS)
