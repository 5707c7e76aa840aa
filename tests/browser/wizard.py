"""A visitor's moves in the import wizard."""

import re

from playwright.sync_api import expect

from tests.support.importing import BATCHES, Batch, as_xlsx, records

START = "/robot-manager/import"
ORDERS, SUPPLIERS = "purchase-order", "master-supplier"
MARKUP = "<img src=x onerror=alert(1)>&amp;"


def open_wizard(browse, role="SupplyChain", **where):
    visitor = browse(role, **where)
    return visitor, Wizard(visitor)


class Wizard:
    def __init__(self, visitor):
        self.visitor, self.page = visitor, visitor.page
        self.grid = self.page.get_by_role("grid")
        self.rows = self.page.locator(".grid-body [role=row]:not([aria-busy])")
        self.current = self.grid.locator(".current")
        self.editor = self.page.locator("#editor textarea")
        self.causes = self.page.locator(".causes > li")
        self.verdict = self.page.locator("#verdict")
        self.import_button = self.page.locator("#import")

    @property
    def batch(self):
        return Batch(self.visitor.api, re.search(f"{BATCHES}/([^?#]+)", self.page.url)[1])

    def stored(self, type, *names):
        return [tuple(record[name] for name in names) for record in records(self.visitor.api, type)]

    def open(self, batch, query=""):
        self.visitor.go(batch.path + query)
        self.settle()

    def settle(self):
        """Waits for a batch at rest, whether or not its progress is shown first."""
        expect(self.page.locator("#wizard:not([inert])")).to_be_visible()
        self.page.wait_for_load_state()
        if self.grid.count():
            expect(self.rows.first).to_be_visible()

    def leads_on(self, move):
        with self.page.expect_navigation():
            move()
        self.settle()

    def press(self, label, within=None, **values):
        self.leads_on(self.visitor.button(label, within, **values).click)

    def choose(self, content, name="upload.xlsx"):
        content = content if isinstance(content, bytes) else as_xlsx(content)
        self.page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})

    def upload(self, content, name="upload.xlsx"):
        self.leads_on(lambda: self.choose(content, name))

    def download(self, label):
        with self.page.expect_download() as download:
            self.visitor.link(label).click()
        return download.value.path().read_bytes()

    def cell(self, row_no, label):
        headers = self.grid.get_by_role("columnheader").all_text_contents()
        wanted = re.compile(re.escape(self.visitor.t(label)) + "( [A-Z]+)?")
        (index,) = (index for index, header in enumerate(headers, 1) if wanted.fullmatch(header))
        header = self.page.get_by_role("rowheader", name=re.compile(f"^{row_no} "))
        return self.rows.filter(has=header).locator(f"[aria-colindex='{index}']")

    def type_in(self, row_no, label, text):
        self.cell(row_no, label).click()
        self.page.keyboard.press("F2")
        self.editor.fill(text)
        self.page.keyboard.press("Enter")

    def figure(self, label):
        name = self.page.get_by_text(self.visitor.t(label), exact=True)
        return self.page.locator(".stat").filter(has=name).locator("strong")

    def confirm(self):
        self.import_button.click()
        self.press("Confirm the import")
        expect(self.verdict).to_have_text(self.visitor.t("The import is complete"))

    def tab_to(self, target):
        expect(target).to_be_attached()
        for _ in range(80):
            if target.evaluate("(target) => target === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {target}")
