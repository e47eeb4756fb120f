#!/bin/sh
# On Debian and its kin, install what the window, a virtual screen and the Python in $1 lack.
set -eu
command -v apt-get >/dev/null || exit 0

missing=
for package in xvfb xauth xdotool libgl1 libglu1-mesa libgl1-mesa-dri libfontconfig1 fonts-dejavu-core; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
"$1" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$1" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$missing" ] || exit 0

echo "Installing with apt:$missing"
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
