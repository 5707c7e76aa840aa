"""Structured logs that hold no value from a user's data."""

import logging
import sys
import traceback
from typing import Any

import asyncpg
import structlog
from structlog.typing import EventDict

log = structlog.stdlib.get_logger()


def configure_logging(level: str) -> None:
    """One JSON object a line on standard error, for libraries' records too."""
    shared: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _replace_exception,
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    render: list[Any] = [
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=render, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    for talkative in ("arq", "httpx", "httpcore"):
        logging.getLogger(talkative).setLevel(logging.WARNING)
    # Its warnings quote bytes of the request.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def _replace_exception(_logger: object, _method: str, event: EventDict) -> EventDict:
    """An exception's text may quote a whole row, so only its type, origin and SQLSTATE are kept."""
    given = event.pop("exc_info", None)
    error = sys.exception() if given is True else given[1] if isinstance(given, tuple) else given
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)
        event["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        event.update(cause_of(error))
    return event


def cause_of(error: BaseException) -> dict[str, str | None]:
    cause: dict[str, str | None] = {"error": type(error).__name__}
    if isinstance(error, asyncpg.PostgresError):
        cause |= {"sqlstate": error.sqlstate, "constraint": getattr(error, "constraint_name", None)}
    return cause
