from db.pool import Connection
from db.query import query


@query
async def plan_for_checking(db: Connection) -> None: ...
@query
async def plan_for_writing(db: Connection) -> None: ...
