#!/bin/sh
# Installs the programs that the tests drive, where they are missing: from Debian's packages, and
# docker-compose from conda-forge if micromamba is at hand, since Debian's is of an older line.
set -eu
have() { command -v "$1" >/dev/null; }

missing=""
[ -n "${CHROMIUM:-}" ] || have chromium || have google-chrome || missing="$missing chromium"
[ -n "${FIREFOX:-}" ] || have firefox-esr || have firefox || missing="$missing firefox-esr"
# Firefox has WebGL only with a screen and Mesa, even when it is headless.
[ "$(uname)" != Linux ] || have Xvfb || missing="$missing xvfb"
[ "$(uname)" != Linux ] || ls /usr/lib*/dri/swrast_dri.so /usr/lib/*/dri/swrast_dri.so 2>/dev/null | grep -q . ||
    missing="$missing libgl1-mesa-dri"
[ "$(uname)" != Linux ] || ls /usr/lib*/libEGL.so.1 /usr/lib/*/libEGL.so.1 2>/dev/null | grep -q . ||
    missing="$missing libegl1 libgl1 libgles2 libpci3"
have redis-server || missing="$missing redis-server"
have initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || missing="$missing postgresql"
have pgbouncer || [ -x /usr/sbin/pgbouncer ] || missing="$missing pgbouncer"
[ "$(uname)" != Linux ] || have ip || missing="$missing iproute2"
if ! { have docker-compose || [ -x .tools/compose/bin/docker-compose ] || docker compose version >/dev/null 2>&1; }; then
    if have micromamba; then
        micromamba create --yes --quiet --prefix "$PWD/.tools/compose" --channel conda-forge docker-compose
    else
        missing="$missing docker-compose"
    fi
fi
[ -n "$missing" ] || exit 0

if ! have apt-get; then
    echo "The tests need these programs; please install them:$missing" >&2
    exit 1
fi
as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
