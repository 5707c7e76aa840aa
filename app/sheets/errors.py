"""Why a file cannot be used. Reasons and params never hold what a cell says."""

Params = dict[str, str | int | list[str]]


class Unreadable(Exception):
    def __init__(self, reason: str, params: Params | None = None) -> None:
        super().__init__(reason, params)
        self.reason, self.params = reason, params or {}
