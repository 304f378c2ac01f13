"""A container's health check: `python -m tasks.alive DUTY` succeeds while a process on this host serves that duty."""

import sys

from storage import signals

if __name__ == "__main__":
    sys.exit(0 if signals.alive_here(sys.argv[1]) else 1)
