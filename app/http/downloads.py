"""Workbooks as answers."""

from starlette.responses import Response


class WorkbookResponse(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

    def __init__(self, content: bytes, file_name: str, headers: dict[str, str] | None = None) -> None:
        """`file_name` is always of our own making, so it needs no escaping."""
        super().__init__(
            content, headers={"Content-Disposition": f'attachment; filename="{file_name}"', **(headers or {})}
        )


class NotModified(Response):
    status_code = 304

    def __init__(self, headers: dict[str, str]) -> None:
        super().__init__(status_code=self.status_code, headers=headers)
