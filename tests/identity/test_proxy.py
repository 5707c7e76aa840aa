"""The test's client plays the proxy."""

import pytest

from app.core.settings import Settings, SettingsError
from tests.identity.browsing import link_for


def sign_in(org, forwarded_for, proto):
    """Whether the cookie is secure, and the address that was audited."""
    headers = {"X-Forwarded-For": forwarded_for, "X-Forwarded-Proto": proto}
    path = "/login" + link_for(org, org.admin.user).partition("/login")[2]
    cookie = org.site.client().get(path, headers=headers).headers["Set-Cookie"]
    return "Secure" in cookie.split("; "), org.audit("SIGNED_IN")[-1]["client_ip"]


def test_no_proxy_is_believed_by_default(org):
    assert sign_in(org, "192.0.2.7", "https") == (False, "127.0.0.1")


def test_a_trusted_proxy_is_believed_but_not_the_client_behind_it(new_site):
    site = new_site(trusted_proxies="127.0.0.1, 10.0.0.0/8", url="")
    site.start_web()
    org = site.organization()
    assert sign_in(org, "192.0.2.7", "https") == (True, "192.0.2.7")
    assert sign_in(org, "198.51.100.1, 2001:db8::7, 10.1.2.3", "http") == (False, "2001:db8::7")
    assert sign_in(org, "x" * 5000, "https") == (True, "x" * 45)

    headers = {"Host": "weighbridge.example", "X-Forwarded-Proto": "https"}
    made = org.admin.post(f"/api/v1/users/{org.admin.user.id}/sign-in-links", headers=headers)
    assert made.json()["link"].startswith("https://weighbridge.example/login/link/")


def test_another_address_is_not_believed_and_an_https_url_makes_cookies_secure(new_site):
    site = new_site(trusted_proxies="10.0.0.0/8", url="https://weighbridge.example/")
    site.start_web()
    org = site.organization()
    assert sign_in(org, "192.0.2.7", "http") == (True, "127.0.0.1")
    made = org.admin.post(f"/api/v1/users/{org.admin.user.id}/sign-in-links", headers={"Host": "a.example"})
    assert made.json()["link"].startswith("https://weighbridge.example/login/link/")


@pytest.mark.parametrize("given", ["*", "proxy.example", "10.0.0.1/8"])
def test_a_proxy_that_is_no_address_stops_the_start(site, given):
    with pytest.raises(SettingsError, match="WEIGHBRIDGE_TRUSTED_PROXIES"):
        Settings.from_environment(site.environment | {"WEIGHBRIDGE_TRUSTED_PROXIES": given})
