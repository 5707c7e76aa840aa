"""A SHA-256 that anyone can reproduce: it is taken over canonical JSON (RFC 8785)."""

from hashlib import sha256

import msgspec
import rfc8785


def digest(value: object) -> str:
    return sha256(rfc8785.dumps(msgspec.to_builtins(value))).hexdigest()
