from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID, uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from app.core.settings import Settings
from app.sap import world
from app.sap.findings import find
from app.sap.keys import idem_key, normal_number
from app.sap.selection import Selection, Standing
from app.sap.wire import Confirmation
from db.queries.receipts import Reported
from db.queries.schedules import Version, WorkOrder

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
KEY = uuid4()
VERSION = Version(uuid4(), "V1", "ACTIVE", 0, NOON)
SETTINGS = Settings(database_url="", secret_key="")


def work(number, operation="0010", quantity=1, frozen=False):
    ours = number, VERSION.id, f"WO-{number}", UUID(int=number), "7", operation, "MILL", NOON, NOON
    return WorkOrder(
        *ours, Decimal(quantity), frozen, "7", Decimal(100), True, "GEAR", "1010", "PC", "MILLING"
    )


specifics = st.tuples(st.sampled_from(["0010", "0020"]), st.integers(0, 9), st.booleans())
schedules = st.lists(specifics, max_size=30).map(
    lambda rows: [work(at, *row) for at, row in enumerate(rows * 6)]
)


def test_the_key_never_changes():
    assert idem_key("default", "WO-001") == UUID("cc0af10d-896f-5d5c-8234-0c9274512b6c")


@pytest.mark.parametrize(("one", "other"), [("WO-1", "wo-1"), ("WO-1", " ＷＯ－１ "), ("000123", "123")])
def test_spellings_of_one_number_share_a_key(one, other):
    assert idem_key("Acme", one) == idem_key("acme", other) != idem_key("Other", other)


@given(st.text())
def test_a_normal_number_stays_as_it_is(text):
    assert idem_key("acme", normal_number(text)) == idem_key("acme", text)


@given(schedules, st.randoms(use_true_random=True))
def test_selection_accounts_for_all_and_stays_within_limit_and_order(work_orders, chance):
    def choose(given):
        selection = Selection("ACTIVE", Standing({}, [], {}), NOON, SETTINGS)
        selection.choose(given, None)
        return selection

    chosen, sent = choose(work_orders), Counter()
    for item in chosen.items:
        sent[item.reported.operation] += item.reported.quantity
    assert sorted(each.work_order_id for each in chosen.items + chosen.left_out) == [
        each.id for each in work_orders
    ]
    assert len(chosen.items) <= 50 and max(sent.values(), default=0) <= 100
    assert choose(chance.sample(work_orders, len(work_orders))).items == chosen.items


@pytest.mark.parametrize("field", WorkOrder.__struct_fields__)
def test_the_fingerprint_covers_every_field_of_the_51st(field):
    before = world.project(VERSION, map(work, range(51)))
    after = replace(
        before, candidates=[*before.candidates[:50], replace(before.candidates[50], **{field: "x"})]
    )
    assert world.fingerprint(after) != world.fingerprint(before)


@pytest.mark.parametrize(
    ("row", "stands"),
    [
        (Confirmation(external_key=str(KEY).upper()), True),
        (Confirmation(external_key=str(UUID(int=0)), text=f"WB {KEY.hex.upper()}"), True),
        (Confirmation(text=KEY.hex, is_reversed=True), False),
        (Confirmation(text=KEY.hex, is_reversal=True), False),
        (Confirmation(text=uuid4().hex), False),
    ],
)
def test_a_key_is_recognised_in_either_property(row, stands):
    assert bool(find(KEY, [row]).standing) == stands


def test_midnight_may_be_spelt_as_24_hours():
    row = Confirmation(end_date="/Date(1772409600000)/", end_time="PT24H00M00S")
    assert row.reported(Reported("7", "0010", Decimal(1), NOON, NOON)).end == datetime(2026, 3, 3)
