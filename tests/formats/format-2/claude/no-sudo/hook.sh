#!/bin/sh
# The event arrives on stdin as JSON. Exit 0 to carry on, or 2 to refuse with stderr as the reason.
# HOOKPACK_PACK_DIR is this pack's folder, and HOOKPACK_CONFIG holds its settings as JSON.

if grep -Eq '"command": ?"sudo '; then
    echo "no-sudo: run this without sudo, or ask the user to run it." >&2
    exit 2
fi
