import pytest
from playwright.sync_api import expect

from app.identity.passwords import set_password
from tests.browser.visitor import in_both_languages

PASSWORD = "correct horse battery"


@in_both_languages
def test_signing_in_leads_to_the_page_that_was_asked_for(browse, locale, org):
    user = org.client("Planner").user
    org.site.run(set_password(org.site.runtime, org.operator, user.id, PASSWORD))
    visitor = browse()
    visitor.go("/?from=mail")
    visitor.field("User name").fill(user.name)
    visitor.field("Password").fill("wrong")
    with visitor.refused():
        visitor.press("Sign in")
    expect(visitor.page.get_by_role("alert")).to_have_text(visitor.t("The name or the password is wrong."))
    visitor.check("sign-in")

    visitor.field("Password").fill(PASSWORD)
    visitor.press("Sign in")
    expect(visitor.page).to_have_url("/?from=mail")
    expect(visitor.text("Nothing waits for you")).to_be_visible()
    expect(visitor.link("Users", visitor.page)).to_have_count(0)
    visitor.check("home")

    with visitor.refused():
        assert visitor.go("/no/such/page").status == 404
    visitor.check("not-found")
    visitor.press("Sign out")
    visitor.go("/")
    expect(visitor.page).to_have_url("/login")


def test_the_chosen_language_wins_and_a_narrow_window_gets_a_notice(browse):
    visitor = browse("Finance")
    visitor.go("/")
    visitor.press("中文")
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text("首页")
    notice = visitor.page.locator(".narrow-notice")
    visitor.page.set_viewport_size({"width": 1024, "height": 700})
    expect(notice).to_be_hidden()
    visitor.page.set_viewport_size({"width": 1023, "height": 700})
    expect(notice).to_be_visible()


def test_the_checks_notice_what_they_are_for(browse):
    visitor = browse()
    visitor.go("/login")
    visitor.page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    with pytest.raises(AssertionError, match="label"):
        visitor.check("unlabelled")
    visitor.locale = "zh-CN"
    with pytest.raises(AssertionError, match="Sign in"):
        visitor.check("untranslated")
    visitor.page.evaluate("document.body.setAttribute('style', 'color: red')")
    visitor.page.evaluate("0")
    assert "Content Security Policy" in visitor.faults.pop()
