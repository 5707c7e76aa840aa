"""The browser's cookies. No script can read them, and another site's forms do not send them."""

from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

SESSION = "weighbridge_session"
# What the CSRF token of the sign-in form is tied to, while there is no session.
VISIT = "weighbridge_visit"
LANGUAGE = "weighbridge_language"


def set_cookie(request: Request, response: Response, name: str, value: str, lifetime: timedelta) -> None:
    # Behind a proxy that ends TLS, only the public address tells that the browser speaks https.
    addresses = (str(request.base_url), request.state.runtime.settings.public_url)
    secure = any(address.startswith("https:") for address in addresses)
    seconds = int(lifetime.total_seconds())
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")
