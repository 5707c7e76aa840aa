"""Every JSON route."""

from app.api import contracts, deliveries, organization, robots, serials
from app.http.routing import Router

ROUTERS: list[Router] = [
    contracts.router,
    deliveries.router,
    serials.router,
    organization.router,
    robots.router,
]
