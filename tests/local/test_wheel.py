import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("app", "jobs", "db", "sql")


def shipped_files(root):
    """Code, SQL, catalogues, templates and static files alike."""
    return {
        path.relative_to(root)
        for package in PACKAGES
        for path in (root / package).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_is_whole_and_runs_from_another_directory(machine, databases, redis):
    dist, installed = machine.home / "dist", machine.home / "installed"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", dist], cwd=ROOT, check=True
    )
    [wheel] = dist.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", installed, wheel], check=True)
    assert shipped_files(installed) == shipped_files(ROOT)

    machine.program = [installed / "bin" / "weighbridge"]
    machine.environment["PYTHONPATH"] = str(installed)
    machine.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # A user's directory may hold a package with one of our names.
    (machine.home / "app.py").write_text("raise SystemExit('the wrong app')")
    up = machine.up("--demo", DATABASE_URL=databases.empty(), REDIS_URL=redis.url)
    assert re.search(r"1,000 rows +COMPLETED in", up.output), up.output

    (machine.home / "models.csv").write_text("code,name\nM-1,Mover\n")
    result = machine.run("import", "master-model", "models.csv", "--yes", "--json")
    assert json.loads(result.stdout)["batch"]["status"] == "COMPLETED"
    assert list(installed.glob("jobs/__pycache__/worker.*")), "the worker ran from somewhere else"
