from db.pool import Connection
from db.query import Row, query


class Window(Row):
    hits: int
    seconds_left: int


@query
async def count_hit(db: Connection, key: str, seconds: float) -> Window: ...
