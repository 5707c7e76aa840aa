"""Workbooks as answers."""

from starlette.responses import Response


class WorkbookResponse(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

    def __init__(self, content: bytes, file_name: str, headers: dict[str, str] | None = None) -> None:
        """`file_name` is always of our own making, so it needs no escaping."""
        super().__init__(
            content, headers={"Content-Disposition": f'attachment; filename="{file_name}"', **(headers or {})}
        )
