"""`sql/schema.sql`: what the migrations add up to, for reading."""

import re
import subprocess
from pathlib import Path

PATH = Path(__file__).parents[2] / "sql" / "schema.sql"
NOTICE = "-- Written by `make docs` from the migrations. To create a database, run `weighbridge migrate`."
# Comments, psql commands and session settings differ from one pg_dump to the next.
NOISE = re.compile(
    r"^(?:--.*|\\\w+ .*|SET (?!check_function_bodies)\w+ = .*;|SELECT pg_catalog\.set_config.*)\n",
    re.MULTILINE,
)


def dump(postgres, url):
    command = [postgres.program("pg_dump"), f"--dbname={url}", "--schema-only", "--no-owner"]
    text = subprocess.run(command, env={}, capture_output=True, encoding="utf-8", check=True).stdout
    return NOTICE + re.sub(r"\n{3,}", "\n\n", NOISE.sub("", text)).rstrip() + "\n"
