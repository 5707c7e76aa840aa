from tests.docs.schema import PATH, dump
from tests.support.databases import on_database


def test_the_schema_file_is_what_the_migrations_make(postgres, databases):
    """Both are dumped here, since each version of PostgreSQL has its own spelling."""
    loaded = databases.empty()
    on_database(loaded, lambda db: db.execute(PATH.read_text(encoding="utf-8")))
    is_current = dump(postgres, loaded) == dump(postgres, databases.migrated())
    assert is_current, "sql/schema.sql differs from the migrations. Run `make docs`."
