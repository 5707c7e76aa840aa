"""An import must cost what its own rows cost, whatever is stored. Scans are counted, and nothing is timed."""

import pytest

from db.queries import plans, records

MODELS = """INSERT INTO models (organization_id, code, name)
    SELECT $1, 'M-' || number, 'Model ' || number FROM generate_series($2::integer, $3) number RETURNING id"""
SKUS = """INSERT INTO skus (organization_id, code, name, model_id)
    SELECT organization_id, code, name, id FROM models WHERE id = ANY($1)"""
SCANS = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'models'"


@pytest.fixture
def analysed(new_site):
    """Runs some work on a connection, once so many models are stored and analysed."""
    site = new_site()
    organization_id = site.organization().id

    async def run(models, work):
        async with site.runtime.connection() as db:
            await db.execute(MODELS, organization_id, 1, models)
            await db.execute("ANALYZE models")
            async with db.transaction():
                return await work(db, organization_id)

    return lambda models, work: site.run(run(models, work))


def test_a_foreign_key_does_not_keep_the_plan_of_a_small_table(analysed):
    async def scans(db, organization_id):
        await db.execute(SKUS, list(range(1, 11)))
        before = await db.fetchval(SCANS)
        await plans.plan_for_writing(db)
        added = await db.fetch(MODELS, organization_id, 11, 100)
        await db.execute(SKUS, [model["id"] for model in added])
        return before, await db.fetchval(SCANS)

    before, after = analysed(10, scans)
    assert after == before >= 10


def test_some_codes_and_names_are_looked_up_by_index(analysed):
    async def scans(db, organization_id):
        before, place, numbers = await db.fetchval(SCANS), ("model_records", organization_id), range(1, 51)
        await plans.plan_for_checking(db)
        by_code = await records.find_records(db, *place, [f"m-{number}" for number in numbers])
        by_name = await records.find_by_name(db, *place, [f"model {number}" for number in numbers])
        return len(by_code), len(by_name), await db.fetchval(SCANS) - before

    assert analysed(20_000, scans) == (50, 50, 0)
