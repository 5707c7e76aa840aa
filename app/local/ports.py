"""The TCP ports that `up` listens on."""

import errno
import random
import socket
from contextlib import suppress
from pathlib import Path

from app.local.errors import LocalError

LOOPBACK = "127.0.0.1"
# Below the range from which the system lends ports to outgoing connections.
STEADY_PORTS = range(20_000, 32_000)


def available_port(host: str, port: int) -> int:
    """The port itself, or for 0 one that the system chose."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise LocalError(
                f"Port {port} is in use by another program. Choose another with --port, or with PORT."
            ) from None
        raise LocalError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def steady_port(record: Path) -> int:
    """A free loopback port that stays the same from run to run, for as long as it can be had."""
    last = [int(record.read_text())] if record.exists() else []
    for port in [*last, *random.sample(STEADY_PORTS, 100)]:
        with suppress(LocalError):
            record.write_text(str(available_port(LOOPBACK, port)))
            return port
    raise LocalError("No port is free.")
