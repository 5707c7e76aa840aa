"""A browser's requests without the browser: cookies, the page's CSRF token, and plain forms."""

import re

from app.identity.passwords import set_password
from app.identity.sessions import create_link

PASSWORD = "correct horse battery"


def with_password(org, *roles):
    client = org.client(*roles)
    org.site.run(set_password(org.site.runtime, org.operator, client.user.id, PASSWORD))
    return client


def link_for(org, user):
    return org.site.run(create_link(org.site.runtime, org.operator, user.id))


def code_of(answer):
    return answer.status_code, answer.json()["error"]["code"]


class Window:
    def __init__(self, site, **headers):
        self.http = site.client(Accept="text/html", **headers)

    @classmethod
    def of(cls, org, user):
        window = cls(org.site)
        assert window.http.get(link_for(org, user)).status_code == 303
        return window

    @property
    def csrf(self):
        page = self.http.get("/no-such-page")
        return re.search(r'name="csrf-token" content="(\w+)"', page.text)[1]

    @property
    def signed_in(self):
        return self.call("GET", "/account").status_code == 200

    def submit(self, path, **fields):
        return self.http.post(path, data={"csrf": self.csrf, **fields})

    def sign_in(self, name, password=PASSWORD, **fields):
        return self.submit("/login", name=name, password=password, **fields)

    def call(self, method, path, csrf=None, **body):
        headers = {"Accept": "application/json", "X-CSRF-Token": self.csrf if csrf is None else csrf}
        return self.http.request(method, f"/api/v1{path}", json=body, headers=headers)
