# shellcheck shell=bash
# Sourced by the scripts that need programs which a fresh machine lacks.

tools=${HOOKPACK_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/hookpack-ci}

# Installs NAME=VERSION from conda-forge, with any further packages, and prints the folder of its programs.
conda_tool() {
    local prefix=$tools/${1/=/-}
    if [ ! -e "$prefix/.complete" ]; then
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return
        touch "$prefix/.complete"
    fi
    echo "$prefix/bin"
}

# Takes PROGRAM=PACKAGE pairs, and installs Debian's package for each program that is missing.
debian_tools() {
    local pair packages=() as_root=()
    [[ :$PATH: == *:/usr/sbin:* ]] || PATH=$PATH:/usr/sbin
    for pair; do
        command -v "${pair%%=*}" >/dev/null || packages+=("${pair#*=}")
    done
    [ ${#packages[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
}
