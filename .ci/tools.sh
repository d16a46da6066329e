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
