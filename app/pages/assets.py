"""Static files. Their directory is named after their content, so a browser may keep them for ever."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.core.errors import NOT_FOUND

MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _contents() -> dict[str, bytes]:
    paths = sorted((files("app.pages") / "static").iterdir(), key=str)
    return {path.name: path.read_bytes() for path in paths if PurePath(path.name).suffix in MEDIA_TYPES}


@cache
def _version() -> str:
    return sha256(b"".join(_contents().values())).hexdigest()[:12]


def static_url(name: str) -> str:
    return f"/static/{_version()}/{name}"


async def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _contents():
        raise NOT_FOUND()
    # During an upgrade, an old process may be asked for a new version. Its answer must not be kept.
    current = request.path_params["version"] == _version()
    headers = {"Cache-Control": "public, max-age=31536000, immutable"} if current else {}
    return Response(_contents()[name], headers=headers, media_type=MEDIA_TYPES[PurePath(name).suffix])


async def _favicon(_request: Request) -> Response:
    return RedirectResponse(static_url("favicon.svg"))


ROUTES = [Route("/static/{version}/{name}", _serve), Route("/favicon.ico", _favicon)]
