"""The same rows, as people really save them, give the same preview."""

import io

import openpyxl
import pytest

from tests.imports.samples import order_line
from tests.support.importing import as_csv, as_xlsx, preview, saved, table

ORDER = {"poNo": "0042", "supplierCode": "SUP-EXAMPLE-001", "currencyCode": "EUR"}
CLEAN = {
    "purchase-order": [
        ORDER
        | {
            "lineNo": "1",
            "skuCode": "SKU-EXAMPLE-001",
            "quantity": "12",
            "unitPrice": "1200.5",
            "expectedDate": "2026-04-25",
            "note": "加急; 请速发, 谢谢",
        },
        ORDER
        | {
            "lineNo": "2",
            "skuCode": "SKU-EXAMPLE-002",
            "quantity": "3",
            "unitPrice": "0.25",
            "expectedDate": "2026-03-04",
            "note": None,
        },
    ],
    "master-supplier": [
        {
            "code": "007",
            "name": "示例精密机械有限公司",
            "countryCode": "NA",
            "address": 'Floor 2\n"Block" B',
            "email": None,
        },
        {"code": "1E5", "name": "Example, Ltd", "countryCode": "DE", "address": None, "email": None},
    ],
}
CHINESE = {
    "poNo": "采购订单号",
    "quantity": "数量（必填）",
    "unitPrice": "单价",
    "code": "供应商编码",
    "name": "名称",
}


def replacing(spellings):
    return lambda rows: [[spellings.get(cell, cell) for cell in row] for row in rows]


def headers(respell):
    return lambda rows: [[respell(header) for header in rows[0]], *rows[1:]]


RESPELLINGS = {
    "upper-case headers": headers(str.upper),
    "Chinese headers": headers(lambda header: CHINESE.get(header, header)),
    "spaces": lambda rows: [[cell and f" {cell}\u00a0" for cell in row] for row in rows],
    "columns reversed": lambda rows: [row[::-1] for row in rows],
    "title and gaps": lambda rows: [
        ["Report"],
        [],
        *([None, *row] for row in rows[:2]),
        [],
        [None, *rows[2]],
        [],
    ],
    "letter case": replacing({"EUR": "eur", "SUP-EXAMPLE-001": "sup-example-001", "DE": "de"}),
    "names": replacing({"EUR": "欧元", "DE": "Germany"}),
    "German": replacing(
        {"1200.5": "1.200,50", "0.25": "0,25", "2026-04-25": "25.04.2026", "2026-03-04": "04.03.2026"}
    ),
    "American": replacing({"1200.5": "1,200.50", "2026-04-25": "4/25/2026", "2026-03-04": "Mar 4, 2026"}),
    "Chinese": replacing({"12": "１２", "2026-04-25": "2026年4月25日", "2026-03-04": "2026/3/4"}),
}
DIALECTS = [
    {"delimiter": ";", "lineterminator": "\n"},
    {"delimiter": "\t", "encoding": "utf-16"},
    {"encoding": "utf-8-sig", "quoting": 1},
    {"encoding": "gb18030"},
    {"lineterminator": "\r", "quoting": 1},
]


@pytest.mark.parametrize("type", CLEAN)
def test_respelled_files_give_the_same_preview(buyer, type):
    rows = table(CLEAN[type])
    files = {
        (name, save): save(respell(rows))
        for name, respell in RESPELLINGS.items()
        for save in (as_xlsx, as_csv)
    }
    files |= {str(dialect): as_csv(rows, **dialect) for dialect in DIALECTS}
    for name, content in files.items():
        batch = preview(buyer, type, content)
        assert [{field: payload[field] for field in rows[0]} for payload in batch.payloads] == CLEAN[type], (
            name,
            batch.messages,
        )
        assert batch.errors == set(), name


def test_a_hidden_row_is_imported_with_a_warning(org):
    workbook = openpyxl.load_workbook(io.BytesIO(as_xlsx(CLEAN["master-supplier"])))
    workbook.active.row_dimensions[3].hidden = True
    batch = preview(org.admin, "master-supplier", saved(workbook))
    assert [(issue["rowNo"], issue["code"]) for issue in batch.issues] == [(3, "IMPORT_ROW_HIDDEN")]
    assert batch["successRows"] == 2


def test_a_total_or_a_note_is_named_as_the_cause_of_its_blanks(buyer):
    rows = [
        order_line(1) | {"note": "Total for the year"},
        {"poNo": "合 计", "quantity": "3"},
        {"skuCode": "Subtotal (EUR)", "quantity": "3"},
        {"poNo": "Prices exclude tax."},
        order_line(2) | {"quantity": None, "note": "Summer stock"},
    ]
    issues = preview(buyer, "purchase-order", rows).issues
    named = [
        (each["rowNo"], each["params"]["reason"]) for each in issues if each["code"] == "IMPORT_ROW_NOT_DATA"
    ]
    assert named == [(3, "total"), (4, "total"), (5, "note")]
