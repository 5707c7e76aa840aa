"""What a handler's types cannot say by themselves, for `Annotated`. Only the OpenAPI document reads these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Header:
    """On `call`, a header that the handler reads. On the return type, one that it sends."""

    name: str
    description: str


@dataclass(frozen=True)
class Upload:
    """On `call`: the body is multipart, with a `file` and the fields of this struct."""

    options: type


@dataclass(frozen=True)
class Download:
    """On the return type: the answer is a file."""

    media_type: str
