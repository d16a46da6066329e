#!/bin/sh
# Installs hookpack for the current user.
#
#   HOOKPACK_INSTALL_DIR    where the binary goes (default: ~/.local/bin)
#   HOOKPACK_DOWNLOAD_URL   the folder that holds a release's archives
#
# The braces make this one command, so a download that is cut off runs none of it.
{
set -euf

# A release or a registry fills these in.
download_url=''
checksums=''
registry_name=''
registry_url=''
registry_key=''

say() { printf '%s\n' "$*"; }

fail() {
    say "error: $1" >&2
    say "hint: $2" >&2
    exit 1
}

pick_target() {
    system=$(uname -s) machine=$(uname -m) program=hookpack
    case $system/$machine in
        Linux/x86_64) target=x86_64-unknown-linux-musl ;;
        Linux/aarch64 | Linux/arm64) target=aarch64-unknown-linux-musl ;;
        Darwin/arm64) target=aarch64-apple-darwin ;;
        Darwin/x86_64) target=x86_64-apple-darwin ;;
        MINGW*/x86_64 | MSYS*/x86_64) target=x86_64-pc-windows-msvc program=hookpack.exe ;;
        *) fail "hookpack has no binary for $system on $machine" "build it from source with cargo" ;;
    esac
    # A shell under Rosetta reports an Intel processor.
    if [ "$system" = Darwin ] && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
        target=aarch64-apple-darwin
    fi
}

# Saves one of the release's files in the scratch folder.
download() {
    url=${download_url%/}/$1
    set -- --output "$scratch/$1"
    if say "$url" | grep -Eq '^http://(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?/'; then
        set -- "$@" --proto =http --noproxy '*'
    else
        case $url in
            https://*) set -- "$@" --proto =https --location ;;
            file://*) set -- "$@" --proto =file ;;
            *) fail "will not download from $download_url" "use https://, file://, or http:// on loopback" ;;
        esac
    fi
    curl --fail --silent --show-error --globoff --retry 3 --connect-timeout 30 \
        --speed-limit 1 --speed-time 60 "$@" --url "$url" ||
        fail "cannot download $url" "check the address and your connection; nothing was installed"
}

# Sets `archive` and `expected` from the words SHA256 NAME SHA256 NAME...
pick_archive() {
    while [ $# -ge 2 ]; do
        expected=$1 archive=${2#\*}
        case $archive in
            */*) ;;
            hookpack-[0-9]*-"$target".tar.gz) return ;;
        esac
        shift 2
    done
    fail "$download_url has no hookpack for $target" "ask its operator for one, or build it from source with cargo"
}

check_archive() {
    if command -v sha256sum >/dev/null; then
        actual=$(sha256sum <"$scratch/$archive")
    else
        actual=$(shasum -a 256 <"$scratch/$archive")
    fi
    [ "${actual%% *}" = "$expected" ] ||
        fail "$archive has the SHA-256 ${actual%% *}, not $expected" \
            "it was damaged or altered, and nothing was installed; try again, then tell its operator"
}

# Hooks may be running the old binary, so the new one arrives in one rename.
place_binary() {
    { mkdir -p -- "$folder" && staging=$(mktemp -d "$folder/.hookpack.XXXXXX"); } ||
        fail "cannot write to $folder" "set HOOKPACK_INSTALL_DIR to a folder of your own"
    tar -xzOf - "${archive%.tar.gz}/$program" <"$scratch/$archive" >"$staging/$program" ||
        fail "cannot unpack $program from $archive" "nothing was installed; tell its operator"
    chmod 755 "$staging/$program"
    version=$("$staging/$program" --version </dev/null) ||
        fail "the binary for $target does not run here" "nothing was installed; build it from source with cargo"
    [ ! -d "$binary" ] || fail "$binary is a folder" "move it away, or set HOOKPACK_INSTALL_DIR"
    mv -f "$staging/$program" "$binary"
    say "Installed $version at $binary"
}

check_path() {
    found=$(command -v "$program") || found=
    # shellcheck disable=SC3013 # every sh has -ef, and POSIX has since 2024
    if [ -z "$found" ]; then
        quoted=$(say "$folder" | sed "s/'/'\\\\''/g")
        say "warning: $folder is not on PATH, where Claude Code looks for hookpack. Add this to your shell's profile:"
        say "    export PATH='$quoted':\"\$PATH\""
    elif ! [ "$found" -ef "$binary" ]; then
        say "warning: hooks will run $found instead. Remove it, or put $folder first on PATH."
    fi >&2
}

download_url=${HOOKPACK_DOWNLOAD_URL:-$download_url}
[ -n "$download_url" ] ||
    fail "this copy of the installer does not know where hookpack's archives are" \
        "set HOOKPACK_DOWNLOAD_URL to the folder that holds them and SHA256SUMS, or use the copy at your registry's /install"
for tool in curl tar gzip; do
    command -v "$tool" >/dev/null || fail "the installer needs $tool" "install it, and try again"
done
pick_target
folder=${HOOKPACK_INSTALL_DIR:-$HOME/.local/bin}
case $folder in
    /* | ?:*) ;;
    *) folder=$PWD/$folder ;;
esac
binary=${folder%/}/$program

staging='' scratch=$(mktemp -d)
trap 'rm -rf "$scratch" ${staging:+"$staging"}' EXIT
trap 'exit 1' HUP INT TERM
if [ -z "$checksums" ]; then
    download SHA256SUMS
    checksums=$(tr -d '\r' <"$scratch/SHA256SUMS")
fi
# shellcheck disable=SC2086 # split into words on purpose
pick_archive $checksums
download "$archive"
check_archive
place_binary
check_path
if [ -n "$registry_name" ]; then
    "$binary" registry add "$registry_name" "$registry_url" --key "$registry_key" --default </dev/null
fi
say "Next: run \`hookpack init\` in a project"
}
