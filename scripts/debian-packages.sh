#!/bin/sh
# On Debian and its kin, install what the window, a virtual screen and the Python in $1 lack, and
# any packages named after it.
set -eu
command -v apt-get >/dev/null || exit 0

# Qt's X11 platform, for the operator's view, and xprop and xrandr for its tests.
operator_view="libegl1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
libxcb-keysyms1 libxcb-shape0 libxinerama1 x11-utils x11-xserver-utils"

missing=
python=$1
shift
for package in "$@" $operator_view xvfb xauth xdotool libgl1 libglu1-mesa libgl1-mesa-dri libfontconfig1 libxkbcommon0 libthai0 fonts-dejavu-core; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
"$python" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$missing" ] || exit 0

echo "Installing with apt:$missing"
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
