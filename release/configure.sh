#!/bin/sh
# Prints install.sh or install.ps1 with some of its settings filled in.
# Usage: configure.sh INSTALLER SETTING=VALUE...
set -eu

text=$(tr -d '\r' <"$1")
[ -n "$text" ]
shift
for pair; do
    # Whatever else is between single quotes is plain text to both sh and PowerShell.
    if [ "$(printf %s "$pair" | LC_ALL=C tr -d ' -&(-~' | wc -c)" -ne 0 ]; then
        echo "error: ${pair%%=*} has an apostrophe, or a character that is not printable ASCII" >&2
        echo "hint: percent-encode it" >&2
        exit 1
    fi
    text=$(printf '%s\n' "$text" | NAME=${pair%%=*} VALUE=${pair#*=} awk -v quote="'" '
        $0 ~ "^[$]?" ENVIRON["NAME"] " ?= ?" quote {
            $0 = substr($0, 1, index($0, quote)) ENVIRON["VALUE"] quote
            found++
        }
        { print }
        END { exit found != 1 }') || {
        echo "error: the installer has no setting named ${pair%%=*}" >&2
        exit 1
    }
done
printf '%s\n' "$text"
