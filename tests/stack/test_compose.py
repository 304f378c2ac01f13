import json
import re
import subprocess
from pathlib import Path

import pytest

from keepbook.stack import packages
from storage.ledger.outbox import QUEUES

ROOT = Path(__file__).parents[2]
SECRETS = sorted(set(re.findall(r"\$\{(\w+)", (ROOT / "compose.yaml").read_text())))


def config(secrets):
    program = next(packages.install("Docker Compose", "docker-compose=5").rglob("docker-compose"))
    command = [program, "--env-file", "/dev/null", "config", "--format", "json"]
    return subprocess.run(
        command, cwd=ROOT, env=dict.fromkeys(secrets, "x"), capture_output=True, text=True, check=False
    )


def test_the_services_are_pinned_checked_and_closed():
    services = json.loads(config(SECRETS).stdout)["services"]
    assert all(re.search(r":v?\d+\.\d+\.\d+", service["image"]) for service in services.values())
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"migrate"}
    published = {name: service["ports"][0]["host_ip"] for name, service in services.items() if "ports" in service}
    assert published == {"api": "127.0.0.1", "flower": "127.0.0.1"}
    for queue in QUEUES:
        assert f"-Q {queue} " in " ".join(services[f"worker-{queue}"]["command"])
        assert "migrate" in services[f"worker-{queue}"]["depends_on"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_has_a_default(missing):
    assert missing in config(set(SECRETS) - {missing}).stderr


def test_the_lock_file_names_no_mirror():
    assert set(re.findall(r"https?://([^/\"]+)", (ROOT / "uv.lock").read_text())) == {
        "pypi.org",
        "files.pythonhosted.org",
    }
