"""What each template holds, beside its schema hash."""

import io
import json
from pathlib import Path

import openpyxl

from app.core.digest import digest
from app.core.i18n import LOCALES
from app.importers.registry import IMPORTERS
from app.imports.template import template_workbook

PATH = Path(__file__).with_suffix(".json")


def contents(importer):
    workbooks = [
        openpyxl.load_workbook(io.BytesIO(template_workbook(importer, locale))) for locale in LOCALES
    ]
    for workbook in workbooks:
        workbook.worksheets[1]["B2"] = "when it was generated"
    return [
        [sheet.title, cell.coordinate, str(cell.value), cell.comment and cell.comment.text]
        for workbook in workbooks
        for sheet in workbook
        for row in sheet
        for cell in row
        if cell.value is not None
    ]


def template_digests():
    """Browsers keep a template for as long as its hash stays, so a change without a new hash is refused."""
    recorded = json.loads(PATH.read_text())
    digests = {importer.schema_hash: digest(contents(importer)) for importer in IMPORTERS.values()}
    for importer in IMPORTERS.values():
        now = digests[importer.schema_hash]
        assert recorded.get(importer.schema_hash, now) == now, (
            f"{importer.type} changed: raise TEMPLATE_VERSION"
        )
    return json.dumps(digests, indent=2) + "\n"
