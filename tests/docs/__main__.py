"""`make docs`: writes the pages that are derived from the code."""

from tests.docs.generated import DOCS, GENERATED

for name, text in GENERATED.items():
    (DOCS / name).write_text(text(), encoding="utf-8")
