from hypothesis import given
from hypothesis import strategies as st

from app.core.i18n import translate
from app.fields import Date
from app.fields.columns import known_headers
from app.importers.robot_example import WHOLE_LIFE
from app.importers.robot_unit import ROBOT_UNITS, STAGE_FIELDS
from app.robots.chronology import SEQUENCES, dates_too_early
from app.robots.stages import STAGES

DATES = [field.name for field in STAGE_FIELDS if isinstance(field, Date)]


def test_the_model_has_its_full_size():
    assert len(STAGES) == 28 and len(ROBOT_UNITS.by_name) >= 80
    assert {len(stage.fields) for stage in STAGES} == {2, 3, 4}
    assert [stage.code for stage in STAGES if not stage.needs] == ["SUPPLY_PO_CREATED"]
    assert set(known_headers(ROBOT_UNITS.fields).values()) == set(ROBOT_UNITS.by_name)
    assert list(WHOLE_LIFE) == [field.name for field in STAGE_FIELDS]


def test_a_field_says_which_stage_needs_it():
    description = ROBOT_UNITS.by_name["binNo"].description
    assert (
        translate(description, "en-US") == "Required for a unit at the stage In stock (WAREHOUSE_IN_STOCK)."
    )
    assert translate(description, "zh-CN") == "机器人处于“在库”（WAREHOUSE_IN_STOCK）阶段时必填。"


def test_every_date_has_a_place_in_some_sequence():
    assert {name for sequence in SEQUENCES for name in sequence} == set(DATES)


@given(st.sets(st.sampled_from(DATES)))
def test_any_part_of_an_orderly_life_is_in_order(names):
    assert dates_too_early({name: WHOLE_LIFE[name] for name in names}) == {}


@given(st.data())
def test_two_dates_of_a_sequence_are_compared_across_blanks(data):
    sequence = data.draw(st.sampled_from(SEQUENCES))
    earlier, later = sorted(
        data.draw(st.sets(st.sampled_from(sequence), min_size=2, max_size=2)), key=sequence.index
    )
    assert dates_too_early({earlier: "2025-02-02", later: "2025-02-01"}) == {later: earlier}
    assert dates_too_early({earlier: "2025-02-02", later: "2025-02-02"}) == {}


def test_a_robot_may_be_sold_before_it_is_built_and_paid_for_after_delivery():
    dates = ("contractDate", "productionDate", "deliveredDate", "paymentDate", "recallDate", "repairDate")
    assert dates_too_early({name: f"2025-0{month}-01" for month, name in enumerate(dates, 1)}) == {}
