#!/bin/sh
# Print a Python of one of the given versions, or nothing. The default python3 is preferred.
candidates=python3
for version in "$@"; do
    candidates="$candidates python$version ${PYENV_ROOT:-$HOME/.pyenv}/versions/$version*/bin/python"
done
for python in $candidates; do
    # A pyenv shim can exist and still fail, so ask each one.
    if "$python" -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' "$@" 2>/dev/null; then
        echo "$python"
        break
    fi
done
