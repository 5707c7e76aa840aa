"""Every JSON route."""

from app.http.routing import Router

ROUTERS: list[Router] = []
