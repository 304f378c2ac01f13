"""A local stack, driven through its command line."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
OUTER = {name: value for name, value in os.environ.items() if not name.startswith("KEEPBOOK_")} | {
    name: os.environ[name] for name in ("KEEPBOOK_CACHE_DIR", "KEEPBOOK_CONDA_CHANNEL") if name in os.environ
}


class Stack:
    def __init__(self, home, **settings):
        self.home = Path(home)
        self.environ = OUTER | {"KEEPBOOK_HOME": str(home), "COLUMNS": "200"} | settings

    def run(self, *arguments, check=True, **environ):
        command = [BIN / "keepbook", *map(str, arguments)]
        result = subprocess.run(command, env=self.environ | environ, capture_output=True, text=True, check=False)
        assert not check or result.returncode == 0, result.stderr
        return result

    def env(self):
        """What `eval "$(keepbook env)"` sets."""
        return dict(shlex.split(line)[1].split("=", 1) for line in self.run("env").stdout.splitlines())

    def status(self):
        return json.loads(self.run("status", "--json", check=False).stdout)
