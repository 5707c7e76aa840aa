from db.pool import Connection
from db.query import query


@query
async def ping(db: Connection) -> None: ...
