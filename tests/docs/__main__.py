"""`make docs`: writes the files that are derived from the code."""

from pathlib import Path
from tempfile import TemporaryDirectory

from app.local.servers import Postgres
from tests.docs import schema
from tests.docs.generated import DOCS, GENERATED
from tests.support.databases import Databases

for name, text in GENERATED.items():
    (DOCS / name).write_text(text(), encoding="utf-8")

with TemporaryDirectory() as directory, Postgres(Path(directory), durable=False) as postgres:
    schema.PATH.write_text(schema.dump(postgres, Databases(postgres).migrated()), encoding="utf-8")
