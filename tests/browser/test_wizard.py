"""From a file to its records."""

import io

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.wizard import START, Wizard
from tests.imports.samples import SAMPLES, order_line, party
from tests.imports.test_revising import quotation
from tests.support.importing import import_rows, preview, records, saved

ORDERS, SUPPLIERS = "purchase-order", "master-supplier"
MARKUP = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture
def buyer(browse, org):
    SAMPLES[ORDERS].prepare(org)
    return browse("SupplyChain")


def stored(visitor, type, *names, **query):
    return [tuple(record[name] for name in names) for record in records(visitor.api, type, **query)]


def test_a_template_is_filled_in_and_imported(browse, locale):
    visitor = browse("SupplyChain")
    wizard = Wizard(visitor)
    visitor.go(START)
    expect(visitor.text("Your first import, in three steps")).to_be_visible()
    forbidden = visitor.main.get_by_role("link", name=visitor.t("Customers"))
    expect(forbidden).to_be_disabled()
    expect(forbidden).to_contain_text("RobotManagerRLE")
    visitor.link("Suppliers").click()
    visitor.text("Upload options").click()
    visitor.check("wizard-start")

    template = openpyxl.load_workbook(io.BytesIO(wizard.download("Download the template")))
    for row, values in enumerate([("V-1", MARKUP), ("V-2", "华南精密")], 2):
        for column, value in enumerate(values, 1):
            template.worksheets[0].cell(row, column, value)
    wizard.upload(saved(template), "<img src=x>供应商.xlsx")
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text("<img src=x>供应商.xlsx")
    expect(wizard.cell(2, "Name")).to_have_text(MARKUP)
    assert records(visitor.api, SUPPLIERS) == []

    wizard.import_button.click()
    visitor.check("wizard-confirm")
    wizard.press("Confirm the import")
    expect(wizard.figure("New")).to_have_text("2")
    visitor.check("wizard-done")
    assert stored(visitor, SUPPLIERS, "code", "name") == [("V-1", MARKUP), ("V-2", "华南精密")]

    visitor.link("View history").click()
    expect(visitor.main.locator("tbody tr")).to_contain_text(["<img src=x>供应商.xlsx"])
    visitor.check("wizard-history")
    visitor.link("New import").click()
    expect(visitor.text("Your first import, in three steps")).to_have_count(0)


def test_a_wrong_file_is_fixed_in_place(buyer, locale):
    wizard = Wizard(buyer)
    faults = {
        1: {"quantity": MARKUP},
        2: {"skuCode": "SKU-EXAMPEL-002"},
        3: {"expectedDate": "03/04/2026"},
        4: {"skuCode": "SKU-EXAMPEL-002", "unitPrice": "1,234"},
        5: {"quantity": None},
    }
    buyer.go(f"{START}?type={ORDERS}")
    wizard.upload(
        [order_line(number) | {"unitPrice": 10.5} | faults.get(number, {}) for number in range(1, 7)]
    )
    expect(wizard.figure("With errors")).to_have_text("5")
    expect(wizard.causes).to_have_count(5)
    expect(wizard.grid.locator("[aria-invalid=true]")).to_have_count(6)
    expect(wizard.import_button).to_be_disabled()
    buyer.check("wizard-review")

    wizard.cell(2, "Quantity").click()
    expect(wizard.editor).to_have_value(MARKUP)
    expect(buyer.page.locator("#editor-notes")).to_contain_text(MARKUP)
    buyer.check("wizard-editor")
    wizard.editor.fill("7")
    buyer.button("Apply").click()
    wizard.cell(6, "Note").click()
    buyer.button("Drop row").click()
    expect(buyer.text("Not checked yet: {edits} edited, {drops} dropped.", edits=1, drops=1)).to_be_visible()

    wizard.press("Use %(value)s", value="SKU-EXAMPLE-002")
    expect(buyer.text("Dropped rows: %(rows)s", rows=6)).to_be_visible()
    wizard.press("Day first (31/12)")
    wizard.press("Decimal comma (1.234,5)")
    wizard.confirm()
    assert stored(buyer, ORDERS, "skuCode", "quantity", "unitPrice", "expectedDate") == [
        ("SKU-EXAMPLE-001", "7", "10.5", "2026-03-04"),
        ("SKU-EXAMPLE-002", "3", "10.5", "2026-03-04"),
        ("SKU-EXAMPLE-001", "3", "10.5", "2026-04-03"),
        ("SKU-EXAMPLE-002", "3", "1.234", "2026-03-04"),
        ("SKU-EXAMPLE-002", "3", "10.5", "2026-03-04"),
    ]


def test_an_error_report_is_corrected_and_uploaded(browse, locale):
    visitor = browse("SupplyChain")
    wizard = Wizard(visitor)
    faulty = preview(visitor.api, SUPPLIERS, [party(1), party(2) | {"name": None}])
    visitor.go("/")
    visitor.check("home-imports")
    wizard.leads_on(visitor.link("upload.xlsx").click)

    report = openpyxl.load_workbook(io.BytesIO(wizard.download("Error report")))
    assert report.worksheets[0].cell(1, 2).value == visitor.t("Name")
    report.worksheets[0].cell(3, 2, "Second")
    visitor.button("Upload another file").click()
    visitor.check("wizard-another-file")
    wizard.upload(saved(report))
    wizard.confirm()
    assert faulty["status"] == "SUPERSEDED"
    assert stored(visitor, SUPPLIERS, "name", "email") == [
        ("Name 1", "desk1@example.com"),
        ("Second", "desk2@example.com"),
    ]


def test_a_suppliers_quotation_becomes_an_order(buyer, locale):
    wizard = Wizard(buyer)

    def give_our_facts(po_no):
        for label, value in (
            ("PO number", po_no),
            ("Supplier code", "SUP-EXAMPLE-001"),
            ("Currency code", "EUR"),
        ):
            buyer.field(label).fill(value)
        buyer.field("Number the lines 1, 2, 3…").check()

    buyer.go(f"{START}?type={ORDERS}")
    wizard.upload(quotation("SKU-EXAMPEL-001", 40))
    buyer.button("Check the rows").click()
    expect(buyer.field("Quantity")).to_have_attribute("aria-invalid", "true")
    for header, field in (("Article", "skuCode"), ("Pieces", "quantity"), ("Net each", "unitPrice")):
        buyer.page.get_by_role("combobox", name=header).select_option(field)
    expect(buyer.field("Quantity")).to_have_count(0)
    give_our_facts("PO-Q1")
    wizard.leads_on(buyer.page.reload)
    buyer.check("wizard-mapping")

    wizard.press("Check the rows")
    expect(wizard.figure("With errors")).to_have_text("41")
    wizard.press("Use %(value)s", value="SKU-EXAMPLE-001")
    expect(wizard.rows).to_have_count(1)
    buyer.button("Drop these rows").click()
    expect(wizard.rows).to_have_class("dropped")
    wizard.press("Check again")
    wizard.confirm()
    assert stored(buyer, ORDERS, "poNo", "lineNo", "skuCode", "quantity", "currencyCode") == [
        ("PO-Q1", str(number), "SKU-EXAMPLE-001", str(number), "EUR") for number in range(1, 41)
    ]

    buyer.link("Import another file").click()
    wizard.upload(quotation("SKU-EXAMPLE-002", 1))
    expect(buyer.page.get_by_text(buyer.t("Remembered"), exact=True)).to_have_count(3)
    give_our_facts("PO-Q2")
    wizard.press("Check the rows")
    expect(wizard.cell(8, "SKU code")).to_have_text("SKU-EXAMPLE-002")
    expect(buyer.main).to_contain_text(f"Pieces → {buyer.t('Quantity')}")


def test_an_update_shows_old_and_new_and_is_undone(browse, locale):
    visitor = browse("SupplyChain")
    wizard = Wizard(visitor)
    import_rows(visitor.api, SUPPLIERS, [party(1), party(2)])
    before = records(visitor.api, SUPPLIERS)
    visitor.go(f"{START}?type={SUPPLIERS}")
    wizard.upload([party(1) | {"name": MARKUP, "address": None}, party(2), party(3)])
    wizard.press("Update existing records")
    for label in ("New", "Changed", "Unchanged"):
        expect(wizard.figure(label)).to_have_text("1")
    expect(wizard.cell(2, "Name")).to_have_text(f"Name 1 → {MARKUP}")
    expect(wizard.cell(2, "Address")).to_have_text(f"1 Road → {visitor.t('(blank)')}")
    visitor.check("wizard-update")
    wizard.confirm()
    assert stored(visitor, SUPPLIERS, "name") == [(MARKUP,), ("Name 2",), ("Name 3",)]

    visitor.button("Undo the import").click()
    wizard.press("Undo the import", visitor.dialog)
    expect(wizard.verdict).to_have_text(visitor.t("The import was undone"))
    visitor.check("wizard-undone")
    assert records(visitor.api, SUPPLIERS) == before
