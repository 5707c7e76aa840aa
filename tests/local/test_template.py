from openpyxl import load_workbook


def test_a_template_needs_no_server_and_overwrites_nothing_unasked(machine):
    assert machine.run("template", "master-model", LANG="zh_CN.UTF-8").returncode == 0
    path = machine.home / "master-model-template.xlsx"
    assert not load_workbook(path).worksheets[0]["A1"].value.isascii()

    path.write_text("filled in")
    assert machine.run("template", "master-model").returncode == 1
    assert path.read_text() == "filled in"
