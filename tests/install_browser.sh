#!/bin/sh
# Gets the tests a Chromium: the one on PATH, Debian's where we may install it, or Playwright's.
set -eu
for program in chromium-headless-shell chromium chromium-browser; do
    if command -v "$program" >/dev/null; then
        exit 0
    fi
done
if [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell
else
    "$1/playwright" install --only-shell chromium
fi
