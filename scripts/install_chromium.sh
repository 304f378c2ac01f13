#!/bin/sh
# The browser tests use the Chromium on PATH, or else Playwright's own.
set -eu
for name in chromium chromium-browser google-chrome; do
  command -v "$name" >/dev/null && exit 0
done
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium && exit 0
fi
.venv/bin/playwright install chromium --only-shell ||
  echo "Chromium could not be fetched, so the browser tests will fail. Install it, and put it on PATH." >&2
