"""One request, as a route sees it."""

from dataclasses import dataclass

from starlette.requests import Request

from app.core.actor import Actor
from app.core.i18n import Locale, negotiate
from app.core.runtime import Runtime


@dataclass(frozen=True)
class Call:
    request: Request
    actor: Actor

    @property
    def runtime(self) -> Runtime:
        return runtime_of(self.request)

    @property
    def locale(self) -> Locale:
        return locale_of(self.request)


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.state.runtime
    return runtime


def locale_of(request: Request) -> Locale:
    return negotiate(request.headers.get("accept-language", ""))
