"""Install uv into a folder with nothing but the standard library: some systems ship Python without pip or venv."""

import hashlib
import importlib.util
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

UV = "uv==0.14.0"
PIP_URL = "https://files.pythonhosted.org/packages/c9/bc/b7db44f5f39f9d0494071bddae6880eb645970366d0a200022a1a93d57f5/pip-25.0.1-py3-none-any.whl"
PIP_SHA256 = "c46efd13b6aa8279f33f2864459c8ce587ea6a1a59ee20de055868d8f7688f7f"


def pip_arguments(scratch: Path) -> "list[str]":
    if importlib.util.find_spec("pip"):
        return ["-m", "pip"]
    with urllib.request.urlopen(PIP_URL, timeout=60) as reply:
        wheel = reply.read()
    if hashlib.sha256(wheel).hexdigest() != PIP_SHA256:
        sys.exit("The download of pip is damaged. Run the command again.")
    (scratch / "pip.whl").write_bytes(wheel)
    return [str(scratch / "pip.whl" / "pip")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        install = ["install", "--quiet", "--upgrade", "--target", sys.argv[1], UV]
        sys.exit(subprocess.call([sys.executable, *pip_arguments(Path(folder)), *install]))
