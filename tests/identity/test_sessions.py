from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest

from app.api.registry import ROUTERS
from app.http import cookies
from app.http.csrf import SAFE_METHODS
from app.identity import credentials, sessions
from app.identity.passwords import set_password
from tests.identity.browsing import PASSWORD, Window, code_of, link_for, with_password

ANOTHER = "another long password"


@pytest.fixture(autouse=True)
def address_not_used_up(site):
    yield
    site.sql("DELETE FROM rate_limits WHERE key LIKE 'sign-in-address:%'")


def age(org, user, kind, interval):
    statement = f"""UPDATE credentials SET created_at = created_at - '{interval}'::interval,
        expires_at = expires_at - '{interval}'::interval WHERE user_id = $1 AND kind = $2"""
    org.site.sql(statement, user.id, kind)


def test_signing_in_and_out(org):
    user, window = with_password(org, "Sales").user, Window(org.site)
    answer = window.sign_in(f" {user.name.upper()} ", PASSWORD.replace("c", "ｃ"))
    assert (answer.status_code, answer.headers["Location"], window.signed_in) == (303, "/", True)
    assert answer.headers["Set-Cookie"].split("; ")[1:] == [
        "HttpOnly",
        "Max-Age=604800",
        "Path=/",
        "SameSite=lax",
    ]

    copy = Window(org.site, Cookie=f"{cookies.SESSION}={window.http.cookies[cookies.SESSION]}")
    assert copy.signed_in
    assert window.submit("/logout").headers["Location"] == "/login"
    assert (window.signed_in, copy.signed_in) == (False, False)
    assert copy.submit("/logout").headers["Location"] == "/login"
    assert [len(org.audit(action)) for action in ("SIGNED_IN", "SIGNED_OUT")] == [1, 1]


def test_every_failure_to_sign_in_looks_the_same(org):
    known, disabled = with_password(org, "Sales").user, with_password(org, "Sales").user
    org.admin.post(f"/api/v1/users/{disabled.id}/disable")
    window = Window(org.site)
    tries = {known.name: "wrong", disabled.name: PASSWORD, org.admin.user.name: "", "nobody-at-all": PASSWORD}
    answers = {name: window.sign_in(name, password) for name, password in tries.items()}
    assert len({(each.status_code, each.text.replace(name, "")) for name, each in answers.items()}) == 1
    assert (answers[known.name].status_code, window.signed_in) == (401, False)
    assert len(org.audit("SIGN_IN_FAILED")) == 3
    assert PASSWORD not in org.site.log


def test_a_name_has_ten_tries_and_success_gives_them_back(org):
    user, window = with_password(org, "Sales").user, Window(org.site)
    key = f"sign-in-name:{credentials.hash_of(user.name).hex()}"
    window.sign_in(user.name, "wrong")
    assert org.site.value("UPDATE rate_limits SET hits = hits + 8 WHERE key = $1 RETURNING hits", key) == 9
    assert window.sign_in(user.name.upper(), "wrong").status_code == 401
    refused = window.sign_in(user.name)
    assert (refused.status_code, window.signed_in) == (429, False)
    assert 0 < int(refused.headers["Retry-After"]) <= 300

    org.site.sql("UPDATE rate_limits SET resets_at = now() WHERE key = $1", key)
    assert window.sign_in(user.name).status_code == 303
    assert org.site.value("SELECT hits FROM rate_limits WHERE key = $1", key) is None


def test_an_address_is_limited_whatever_it_says_of_itself(org):
    Window(org.site).sign_in("someone")
    org.site.sql("UPDATE rate_limits SET hits = 100 WHERE key = 'sign-in-address:127.0.0.1'")
    assert Window(org.site, **{"X-Forwarded-For": "192.0.2.7"}).sign_in("someone else").status_code == 429


def test_a_link_signs_in_once_even_in_a_race(org):
    link = link_for(org, org.client("Sales").user)
    assert org.site.client().head(link).status_code == 200
    windows = [Window(org.site) for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        statuses = sorted(threads.map(lambda window: window.http.get(link).status_code, windows))
    assert statuses == [303, 401, 401, 401]
    assert sum(window.signed_in for window in windows) == 1
    assert link.rpartition("/")[2] not in org.site.log


def test_links_and_sessions_expire_and_are_purged(org):
    client = org.client("Sales")
    user, site = client.user, org.site
    window, link = Window.of(org, user), link_for(org, user)
    age(org, user, "LINK", "24 hours")
    assert "has expired" in Window(site).http.get(link).text
    age(org, user, "SESSION", "167 hours")
    assert window.signed_in
    age(org, user, "SESSION", "1 hour")
    assert not window.signed_in

    Window.of(org, user)
    for key, left in ((f"{org.name}:closed", -1), (f"{org.name}:open", 60)):
        site.sql("INSERT INTO rate_limits VALUES ($1, 1, now() + make_interval(secs => $2))", key, left)
    site.run(credentials.purge(site.runtime))
    kinds = site.value("SELECT array_agg(kind ORDER BY kind) FROM credentials WHERE user_id = $1", user.id)
    assert kinds == ["SESSION", "TOKEN"]
    keys = site.value("SELECT array_agg(key) FROM rate_limits WHERE key LIKE $1", f"{org.name}:%")
    assert keys == [f"{org.name}:open"]


def test_one_kind_of_secret_does_not_pass_for_another(org):
    client = org.client("Sales")
    session = Window.of(org, client.user).http.cookies[cookies.SESSION]
    link = link_for(org, client.user).rpartition("/")[2]
    for secret in (session, link, ""):
        assert (
            client.get("/api/v1/account", headers={"Authorization": f"Bearer {secret}".strip()}).status_code
            == 401
        )
    for secret in (client.token, link):
        assert not Window(org.site, Cookie=f"{cookies.SESSION}={secret}").signed_in
    for secret in (client.token, session):
        assert Window(org.site).http.get(f"/login/link/{secret}").status_code == 401
    stored = org.site.value(
        "SELECT string_agg(c::text, '') FROM credentials c WHERE user_id = $1", client.user.id
    )
    assert not any(
        secret in stored or secret.encode().hex() in stored for secret in (session, link, client.token)
    )


def test_a_new_password_ends_other_sessions_and_links_but_no_token(org):
    client, window = with_password(org, "Sales"), Window(org.site)
    window.sign_in(client.user.name)
    other, link = Window.of(org, client.user), link_for(org, client.user)
    change = {"password": ANOTHER, "current": PASSWORD}
    for fault, code in (
        ({"current": "wrong"}, "WRONG_PASSWORD"),
        ({"password": "short"}, "INVALID_PASSWORD"),
        ({"repeated": "mistyped"}, "PASSWORDS_DIFFER"),
    ):
        assert code_of(window.call("PUT", "/account/password", **change | fault)) == (400, code)
    assert other.signed_in

    assert window.call("PUT", "/account/password", **change).status_code == 204
    assert (window.signed_in, other.signed_in, other.http.get(link).status_code) == (True, False, 401)
    assert client.get("/api/v1/account").status_code == 200
    assert [other.sign_in(client.user.name, each).status_code for each in (PASSWORD, ANOTHER)] == [401, 303]


def test_a_fresh_link_replaces_a_forgotten_password(org):
    client = with_password(org, "Sales")
    window = Window.of(org, client.user)
    assert window.call("PUT", "/account/password", password=ANOTHER).status_code == 204
    age(org, client.user, "SESSION", "1 hour")
    assert code_of(window.call("PUT", "/account/password", password=PASSWORD)) == (400, "WRONG_PASSWORD")

    token = client.post(f"/api/v1/users/{client.user.id}/tokens", json={"label": "link"}).json()["token"]
    by_token = org.site.client(Authorization=f"Bearer {token}")
    assert (
        code_of(by_token.put("/api/v1/account/password", json={"password": PASSWORD}))[1] == "WRONG_PASSWORD"
    )
    org.site.sql("UPDATE rate_limits SET hits = 10 WHERE key = $1", f"password-change:{client.user.id}")
    assert code_of(window.call("PUT", "/account/password", password=PASSWORD, current=ANOTHER))[0] == 429


def test_a_password_changed_while_it_is_verified_starts_no_session(org, monkeypatch):
    user, site, verify = with_password(org, "Sales").user, org.site, sessions.passwords.matches

    async def overtaken(stored, password):
        await set_password(site.runtime, org.operator, user.id, ANOTHER)
        return await verify(stored, password)

    monkeypatch.setattr(sessions.passwords, "matches", overtaken)
    with pytest.raises(Exception, match="SIGN_IN_FAILED"):
        site.run(sessions.sign_in(site.runtime, user.name, PASSWORD, None))


def test_a_disabled_user_loses_every_way_in_at_once(org):
    client = org.client("Sales")
    window, link = Window.of(org, client.user), link_for(org, client.user)

    def ways_in():
        by_link = Window(org.site).http.get(link).status_code == 303
        return window.signed_in, by_link, client.get("/api/v1/account").status_code == 200

    org.admin.post(f"/api/v1/users/{client.user.id}/disable").raise_for_status()
    assert ways_in() == (False, False, False)
    assert window.http.get("/").headers["Location"] == "/login"
    org.admin.post(f"/api/v1/users/{client.user.id}/enable").raise_for_status()
    assert ways_in() == (False, False, True)


def test_every_route_needs_credentials_and_every_change_by_cookie_its_token(org):
    window, other = Window.of(org, org.admin.user), Window.of(org, org.admin.user)
    stranger, json = org.site.client(), {"Accept": "application/json"}
    forgeries = [json, json | {"X-CSRF-Token": other.csrf}]
    for endpoint in (each for router in ROUTERS for each in router.endpoints):
        request = endpoint.method, endpoint.path.replace("{", "").replace("}", "")
        assert code_of(stranger.request(*request)) == (401, "UNAUTHENTICATED")
        for headers in [] if endpoint.method in SAFE_METHODS else forgeries:
            assert code_of(window.http.request(*request, headers=headers)) == (403, "CSRF_FAILED")


@pytest.mark.parametrize("path", ["/login", "/logout", "/language", "/login/demo"])
def test_a_plain_form_needs_its_token_too(org, path):
    window = Window.of(org, org.admin.user)
    for forged in ("", Window(org.site).csrf, "é"):
        assert window.submit(path, csrf=forged, name="x", locale="zh-CN").status_code == 403
    assert window.call("GET", "/account").json()["locale"] is None


def test_no_redirect_leaves_the_site(org):
    window, site = Window.of(org, org.admin.user), org.site
    away = ["//a.example", "///a.example", "/\\a.example", "https://a.example", "/\t/a.example", "a.example"]
    for wanted in [*away, "javascript:alert(1)", "/\r\nSet-Cookie: a=b", "/ok\n", " //a.example"]:
        answers = [
            window.http.get("/login", params={"next": wanted}),
            window.submit("/language", next=wanted),
            window.http.get(link_for(org, org.admin.user), params={"next": wanted}),
        ]
        assert [each.headers["Location"] for each in answers] == ["/"] * 3
    for path in ("//a.example/", "/%5Ca.example/", "/%2Fa.example/", "///"):
        assert urljoin(site.url, window.http.get(site.url + path).headers["Location"]).startswith(
            f"{site.url}/"
        )
    assert window.http.get("/account/?page=2").headers["Location"] == "/account?page=2"

    user, stranger = with_password(org, "Sales").user, Window(site)
    assert stranger.http.get("/?q=a%26b").headers["Location"] == "/login?next=%2F%3Fq%3Da%2526b"
    assert stranger.sign_in(user.name, next="//a.example").headers["Location"] == "/"


@pytest.mark.parametrize("path", ["/", "/no-such-page", "/login/link/spent"])
def test_a_page_is_not_framed_sniffed_or_cached(org, path):
    headers = Window.of(org, org.admin.user).http.get(path).headers
    policy = set(headers["Content-Security-Policy"].split("; "))
    assert {
        "default-src 'none'",
        "script-src 'self'",
        "frame-ancestors 'none'",
        "form-action 'self'",
    } <= policy
    names = ("X-Content-Type-Options", "Cache-Control", "Referrer-Policy", "Server")
    assert [headers.get(name) for name in names] == ["nosniff", "no-store", "same-origin", None]


def test_the_language_is_kept_with_the_user_until_it_is_given_back(org):
    first, second = Window.of(org, org.admin.user), Window.of(org, org.admin.user)
    for chosen, shown in (("zh-CN", "zh-CN"), ("", "en-US")):
        first.submit("/language", locale=chosen)
        assert all(f'<html lang="{shown}">' in window.http.get("/").text for window in (first, second))
    assert [event["new_value"]["locale"] for event in org.audit("LANGUAGE_CHANGED")] == ["zh-CN", None]
