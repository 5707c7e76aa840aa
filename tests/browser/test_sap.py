import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import in_both_languages
from tests.sap.plant import ok

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def visit(browse, plant):
    return lambda *roles: browse(*roles, org=plant.org)


def row(visitor, number):
    return visitor.main.get_by_role("row").filter(has_text=f"WO-{number:03}").last


def follow(visitor, label, **values):
    with visitor.page.expect_navigation():
        visitor.link(label, **values).first.click()


def approve(visitor, label):
    visitor.button("Approve…").click()
    visitor.press(label, visitor.dialog)


@in_both_languages
def test_two_approvers_send_what_a_planner_staged(visit, plant, sap, locale):
    plant.schedule(
        6,
        wo2={"equipment": MARKUP},
        wo4={"orderNo": "1000100", "reportedQuantity": "42"},
        wo5={"reportedQuantity": None},
        wo6={"orderNo": "1000104"},
    )
    planner, first, second = visit("Planner"), visit("Approver"), visit("Approver")
    planner.go("/sap")
    expect(planner.text("SAP answers")).to_be_visible()
    planner.check("sap")
    follow(planner, "See what would be sent")
    expect(row(planner, 2)).to_contain_text(MARKUP)
    expect(row(planner, 4)).to_contain_text(planner.t("Tick it to send it anyway."))
    expect(row(planner, 5)).to_contain_text(planner.t("It has no reported quantity."))
    expect(row(planner, 6)).to_contain_text(
        planner.t("Order {orderNo} is not released in SAP.", orderNo=1000104)
    )
    planner.field("Tick all on this page").check()
    planner.check("sap-version")
    with planner.page.expect_navigation():
        planner.page.locator("#ticked button").click()
    expect(planner.button("Approve…")).to_have_count(0)

    first.go("/")
    follow(first, "Review")
    expect(first.main).to_contain_text(sap.url)
    expect(first.text("SAP answers")).to_be_visible()
    expect(row(first, 4)).to_contain_text(first.t("%(excess)s over", excess=2))
    expect(row(first, 1)).to_contain_text(
        re.compile(r"1000102 / 0010.*MILLING.*1010.*08:00 – 09:30.*2 PC", re.S)
    )
    first.button("Approve…").click()
    first.field("Note (optional)").fill(MARKUP)
    first.press("Approve", first.dialog)
    expect(first.text("You have already approved this. Another approver must decide.")).to_be_visible()
    expect(first.button("Approve…")).to_have_count(0)
    assert sap.posts == 0

    second.go("/approvals")
    second.check("approvals")
    follow(second, "Review")
    expect(second.page.locator(".timeline")).to_contain_text(re.compile(f"{first.user.name}.*<img", re.S))
    second.check("approval")
    sap.control("misbehave", [{"on": "post", "do": "refuse", "skip": 1}, {"on": "post", "do": "hold"}])
    approve(second, "Approve and send")
    expect(row(second, 2)).to_contain_text(second.t("Being sent"))
    expect(row(second, 4)).to_contain_text(second.t("Posted"))
    expect(row(second, 3)).to_contain_text(second.t("Waiting its turn"))
    with second.page.expect_navigation():
        sap.control("release")
    expect(second.text("Partly posted")).to_be_visible()
    expect(row(second, 1)).to_contain_text("The order is being processed by another user")
    assert (sap.posts, sap.standing_keys) == (4, plant.keys(2, 3, 4))

    results = second.page.url
    planner.go(results)
    planner.check("sap-execution")
    follow(planner, "Stage a follow-up…")
    with planner.page.expect_navigation():
        planner.page.locator(".page-header .primary").click()
    expect(planner.link("See the earlier execution")).to_have_attribute(
        "href", results.removeprefix(plant.site.url)
    )
    same_work = "It reports the same work as %(number)s, which is in SAP or on its way."
    expect(planner.main).to_contain_text(planner.t(same_work, number="WO-002"))
    planner.check("approval-follow-up")
    plant.ended(plant.approve(ok(plant.planner.get("/api/actions"))["items"][0]))
    planner.go(results)
    expect(planner.page.locator("#follow-ups")).to_contain_text(planner.t("Succeeded"))
    expect(planner.link("Stage a follow-up…")).to_have_count(0)
    assert (sap.posts, sap.standing_keys) == (5, plant.keys(1, 2, 3, 4))


def test_a_change_after_staging_is_put_in_words(visit, plant, sap, locale):
    plant.schedule(3, wo1={"start": "2026-03-02T07:00:00.250Z"})
    staged = plant.stage()
    ok(plant.decide(plant.first, staged))
    planner, approver = visit("Planner"), visit("Approver")
    approver.go(f"/approvals/{staged['confirmId']}")

    planner.go(f"/sap/versions/{plant.version_id}")
    planner.button("Edit", row(planner, 1)).click()
    planner.field("Reported quantity").fill("-1")
    with planner.refused():
        planner.button("Save").click()
        expect(planner.field("Reported quantity")).to_have_attribute("aria-invalid", "true")
    planner.check("sap-work-order")
    planner.field("Reported quantity").fill("7.5")
    planner.press("Save")
    ok(plant.edit(2, frozen=True))
    planner.go(f"/approvals/{staged['confirmId']}")
    expect(planner.text("This request is out of date, and cannot be sent")).to_be_visible()

    # The approver's page is from before the change.
    approve(approver, "Approve and send")
    expect(approver.text("Nothing was sent")).to_be_visible()
    for visitor in (planner, approver):
        # The fraction of a second, which the form does not show, is not among the changes.
        expect(visitor.page.locator("#changes tbody tr")).to_have_text(
            [
                re.compile(rf"WO-001\s+{visitor.t('Reported quantity')}\s+2\s+7.5"),
                re.compile(rf"WO-002\s+{visitor.t('It was frozen, or deleted.')}"),
            ]
        )
    planner.check("approval-outdated")
    approver.check("sap-refused")
    assert sap.posts == 0


def test_an_unknown_receipt_is_looked_up_or_settled(visit, plant, sap, locale):
    plant.schedule(3)
    sap.control("misbehave", [{"on": "post", "do": "error", "after": True}, {"on": "post", "do": "html"}])
    plant.push()
    approver = visit("Approver")
    approver.go("/")
    approver.check("home-sap")
    follow(approver, "Look up or settle (%(count)s)", count=2)
    approver.press("Look up", row(approver, 1))
    expect(row(approver, 1)).to_contain_text(re.compile(rf"{approver.t('Posted')}\s+5001/1"))
    approver.go("/sap/receipts?status=UNKNOWN")
    approver.press("Look up", row(approver, 2))
    approver.check("sap-receipts")

    approver.button("Settle…").click()
    expect(approver.dialog).to_contain_text(plant.key(2).replace("-", ""))
    approver.text("No, it is not in SAP").click()
    approver.field("How do you know?").fill(MARKUP)
    with approver.refused():
        approver.button("Settle").click()
        too_early = approver.t(
            "It may still be on its way to SAP. Try again in {seconds} seconds.", seconds=r"\d+"
        )
        expect(approver.dialog.get_by_role("alert")).to_have_text(re.compile(too_early))
    approver.check("sap-settle")
    plant.let_time_pass()
    approver.press("Settle")
    approver.go("/sap/receipts?status=UNKNOWN")
    expect(approver.text("Nothing to settle")).to_be_visible()

    approver.go("/sap/receipts?q=wo-002")
    expect(approver.main.locator("tbody tr")).to_have_text(
        [re.compile(f"{approver.t('Not posted')}.*<img", re.S)]
    )
    assert [plant.receipt(number)["status"] for number in (1, 2, 3)] == ["PUSHED", "FAILED", "PUSHED"]
    assert plant.audited("SAP_RECEIPT_SETTLED")[0]["reason"] == MARKUP
    assert (sap.posts, sap.standing_keys) == (3, plant.keys(1, 3))


def test_a_request_is_rejected_withdrawn_or_expires(visit, plant, sap):
    plant.schedule(1)
    visitor = visit("Planner", "Approver")
    visitor.go(f"/approvals/{plant.stage()['confirmId']}")
    visitor.button("Reject…").click()
    visitor.press("Reject")
    expect(visitor.text("An approver rejected this request. Nothing was sent.")).to_be_visible()

    follow(visitor, "Stage again…")
    visitor.press("Stage %(num)s receipt for approval", num=1)
    visitor.button("Withdraw").click()
    visitor.press("Withdraw", visitor.dialog)
    expect(visitor.text("A planner withdrew this request. Nothing was sent.")).to_be_visible()

    confirm_id = plant.stage()["confirmId"]
    plant.site.sql("UPDATE approvals SET expires_at = now() WHERE id = $1", confirm_id)
    visitor.go(f"/approvals/{confirm_id}")
    expect(visitor.text("This request has expired")).to_be_visible()
    expect(visitor.main.get_by_role("button")).to_have_count(0)

    follow(visitor, "Stage again…")
    visitor.button("Archive").click()
    visitor.press("Archive", visitor.dialog)
    expect(visitor.text("Nothing to send")).to_be_visible()
    expect(row(visitor, 1)).to_contain_text("Its version is archived.")
    assert sap.posts == 0


def test_orders_are_synced_once_sap_is_set_up_and_answers(browse, sap_site, sap, org, locale):
    unconfigured = browse("Planner")
    unconfigured.go("/sap")
    expect(unconfigured.text("SAP is not set up")).to_be_visible()
    expect(unconfigured.button("Sync orders")).to_have_count(0)
    unconfigured.check("sap-not-set-up")

    visitor = browse("Planner", "Approver", org=sap_site.organization())
    sap.misbehave("token", "html")
    visitor.go("/sap")
    expect(visitor.text("SAP cannot be reached")).to_be_visible()
    visitor.check("sap-unreachable")
    visitor.press("Sync orders", visitor.page.locator(".empty"))
    approve(visitor, "Approve and sync")
    follow(visitor, "See the orders")
    visitor.field("Order or material").fill("cable")
    visitor.press("Filter")
    expect(visitor.main.locator("tbody tr")).to_have_text(
        [re.compile("1000103.*250.5 M.*0010 CUTTING", re.S)]
    )
    visitor.check("sap-orders")
