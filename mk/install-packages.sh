#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

if ! command -v dpkg-query >/dev/null; then
    echo "make setup needs Debian's apt. Install the equivalents of: $*" >&2
    exit 1
fi

missing=
for package in "$@"; do
    if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo

echo "Installing:$missing"
# An unrelated source that cannot be reached must not stop us; a missing package still will.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
