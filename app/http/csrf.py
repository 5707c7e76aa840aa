"""A change made with the cookie must carry a token that only our own pages know."""

from hashlib import sha256
from hmac import compare_digest

from starlette.requests import Request

from app.core.errors import Fault
from app.core.i18n import N_
from app.http import cookies

HEADER = "X-CSRF-Token"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

FORGED = Fault("CSRF_FAILED", N_("This page is out of date. Reload it and try again."), 403)


def seed_of(request: Request) -> str | None:
    return request.cookies.get(cookies.SESSION) or request.cookies.get(cookies.VISIT)


def token_for(seed: str) -> str:
    return sha256(f"csrf:{seed}".encode()).hexdigest()


def require_token(request: Request, given: str) -> None:
    seed = seed_of(request)
    if not seed or not compare_digest(given.encode(), token_for(seed).encode()):
        raise FORGED()
