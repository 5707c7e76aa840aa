"""What the administration pages show, as far as that needs no browser."""

from app.core.permissions import Role
from app.pages.rendering import environment_for
from tests.identity.browsing import Window, with_password
from tests.support.importing import import_rows


def test_every_role_has_a_name(site):
    assert set(environment_for("en-US", site.settings.zone).get_template("roles.html").module.all) == set(
        Role
    )


def test_the_first_steps_are_ticked_off_and_then_go(org):
    admin = with_password(org, "Administrator")
    window = Window.of(org, admin.user)
    assert window.http.get("/").text.count('<li class="done">') == 1
    reader = Window.of(org, org.client("Finance").user)
    assert window.http.get("/").text.count('<li class="done">') == 2
    import_rows(admin, "master-model", [{"code": "M1", "name": "Walker"}])
    assert "First steps" not in window.http.get("/").text
    steps = reader.http.get("/").text
    assert ("Choose a password" in steps, "Add your colleagues" in steps) == (True, False)


def test_the_log_is_filtered_by_whole_days(org):
    add = """INSERT INTO audit_events
        (organization_id, actor_name, action, entity_type, entity_id, created_at)
        VALUES ($1, 'system', 'NEW_KIND', 'NEW_THING', $2, $2::text::timestamptz)"""
    moments = [
        "2020-03-01 23:59:59.9Z",
        "2020-03-02 00:00Z",
        "2020-03-02 23:59:59.999999Z",
        "2020-03-03 00:00Z",
    ]
    for moment in moments:
        org.site.sql(add, org.id, moment)

    def found(**days):
        listed = org.admin.get("/api/v1/audit-events", params={"action": "NEW_KIND", **days})
        return [event["entityId"] for event in listed.json()["items"][::-1]]

    assert found(since="2020-03-02", until="2020-03-02") == moments[1:3]
    assert found(since="0001-01-01", until="9999-12-31") == moments
    page = Window.of(org, org.admin.user).http.get("/admin/audit?until=2020-03-01")
    assert page.text.count("<code>NEW_KIND</code>") == 1
