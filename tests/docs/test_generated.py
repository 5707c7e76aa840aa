import pytest

from tests.docs.generated import DOCS, GENERATED


@pytest.mark.parametrize("name", GENERATED)
def test_the_file_is_current(name):
    is_current = (DOCS / name).read_text(encoding="utf-8") == GENERATED[name]()
    assert is_current, f"docs/{name} differs from the code. Run `make docs`, and review what it changes."
