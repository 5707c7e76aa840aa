"""With 100,000 serials, the plans that the services' own statements really run with."""

from contextlib import nullcontext
from itertools import combinations
from types import SimpleNamespace

import msgspec

from app.ledger import contracts, serials, trail
from app.ledger.serials import SerialFilter
from app.ledger.trail import EventFilter
from tests.support.site import wait_until

FILL = """
    SET session_replication_role = replica;
    INSERT INTO projects (organization_id, code, name)
        SELECT id, n, n FROM organizations, generate_series(1, 200) n;
    INSERT INTO contracts (organization_id, contract_no, project_id)
        SELECT organization_id, id, id FROM projects ORDER BY id;
    INSERT INTO contract_lines (contract_id, line_no, description, quantity)
        SELECT id, 1, '', 500 FROM contracts ORDER BY id;
    INSERT INTO license_sns (organization_id, sn_code, project_id, contract_line_id, status)
        SELECT id, 'SN-' || lpad(n::text, 6, '0'), bound, bound,
            (ARRAY['REGISTERED', 'ISSUED', 'ACTIVATED', 'ACTIVATED'])[n % 4 + 1]
        FROM organizations, generate_series(1, 100000) n, nullif(n / 500, 0) bound;
    INSERT INTO audit_events (organization_id, actor_name, action, entity_type, entity_id, context)
        SELECT id, n % 50, n % 40, (ARRAY['LICENSE_SN', 'DELIVERY_LINE'])[n % 2 + 1], n,
            jsonb_build_object('batchId', n)
        FROM organizations, generate_series(1, 10000) n;
"""
FILTERS = {
    "project_id": 7,
    "contract_id": 7,
    "contract_line_id": 7,
    "status": "ISSUED",
    "sn_code": "sn-0036",
    "orphan": True,
}
# The server explains each statement as it runs it, so a cached plan shows as it is.
EXPLAIN = """
    LOAD 'auto_explain';
    SET auto_explain.log_min_duration = 0;
    SET auto_explain.log_level = notice;
    SET auto_explain.log_format = json;
    SET plan_cache_mode = force_generic_plan;
"""


def scans(plan):
    if plan.get("Relation Name") in ("license_sns", "audit_events"):
        yield plan
    for part in plan.get("Plans", ()):
        yield from scans(part)


def test_every_list_and_filter_uses_an_index(new_site):
    site, plans = new_site(), []
    actor = site.organization().operator
    site.run(site.runtime.pool.execute(FILL))
    # As autovacuum leaves it, with its pages marked as visible, which one pass may be too early for.
    visible = "SELECT relallvisible FROM pg_class WHERE relname = 'license_sns'"
    wait_until(lambda: site.sql("VACUUM ANALYZE") or site.value(visible))

    def listen(_db, notice):
        plans.append(notice.message.partition("plan:")[2])

    async def explained(service, wanted):
        async with site.runtime.connection() as db:
            db.add_log_listener(listen)
            await db.execute(EXPLAIN)
            runtime = SimpleNamespace(connection=lambda: nullcontext(db), settings=site.settings)
            await service(runtime, actor, wanted)
            db.remove_log_listener(listen)

    def check(service, wanted):
        plans.clear()
        site.run(explained(service, wanted))
        found = [scan for plan in plans for scan in scans(msgspec.json.decode(plan)["Plan"])]
        assert found
        assert [scan for scan in found if scan["Node Type"] == "Seq Scan"] == [], wanted
        return found

    for wanted in ({}, {"page": 1500}, {"orphan": False}):
        check(serials.search, SerialFilter(**wanted))
    for names in (*combinations(FILTERS, 1), *combinations(FILTERS, 2)):
        counting, *_ = check(serials.search, SerialFilter(**{name: FILTERS[name] for name in names}))
        # More than the organisation, which every index here begins or ends with.
        assert " AND " in counting.get("Index Cond", counting.get("Recheck Cond")), names
    check(contracts.get, 7)
    for entity_type in ("LICENSE_SN", "DELIVERY_BATCH"):
        check(trail.search, EventFilter(entity_type=entity_type, entity_id="7"))
    for wanted in (EventFilter(action="7"), EventFilter(actor="7")):
        check(trail.search, wanted)
