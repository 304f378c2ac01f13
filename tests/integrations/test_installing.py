"""What is built, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.api import C

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")


def run(*command, cwd, **environ):
    result = subprocess.run(command, cwd=cwd, env=os.environ | environ, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def install(folder, *what):
    run(UV, "venv", "--no-project", "--python", sys.executable, "venv", cwd=folder)
    run(UV, "pip", "install", "--python", "venv", *what, cwd=folder)
    return folder / "venv/bin"


def test_the_wheel_runs_a_worker_from_any_directory(api, processes, customer, tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    run(UV, "export", "--frozen", "--no-dev", "--no-emit-project", "-o", tmp_path / "locked.txt", cwd=ROOT)
    bin = install(tmp_path, "--no-deps", "-r", "locked.txt")
    run(UV, "pip", "install", "--python", "venv", "--no-deps", *tmp_path.glob("*.whl"), cwd=tmp_path)
    places = run(bin / "python", "-c", "import tasks, keepbook_client as c; print(tasks.__file__, c.__file__)", cwd="/")
    assert places.count(str(tmp_path)) == 2
    assert "recall" in run(bin / "keepbook", "--help", cwd="/")
    processes.start(bin / "python", "-m", "tasks.relay")
    processes.start(bin / "celery", "-A", "tasks", "worker", "-c", "1", "--without-mingle")
    api.say(customer, "I prefer low risk investments.")
    assert api.values(customer) == {"preference:risk_level": "low"}


def test_the_client_installs_alone(api, customer, tmp_path):
    bin = install(tmp_path, ROOT / "client")
    names = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert "httpx" in names
    assert names.isdisjoint({"api", "domain", "keepbook", "storage", "tasks", "flask", "pydantic"})
    assert list(tmp_path.glob("venv/lib/*/site-packages/keepbook_client/py.typed"))
    script = f"from keepbook_client import Client; Client().write({customer!r}, 'note:tea', 'Likes tea')"
    run(bin / "python", "-c", script, cwd=tmp_path, KEEPBOOK_URL=api.url, KEEPBOOK_KEY=api.key)
    assert api.get(f"{C(customer)}/memories")["items"][0]["value"] == "Likes tea"
