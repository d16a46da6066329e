#!/bin/sh
# Puts the release that this script came with into a registry's folder: the archives in bin/, and
# installers that fetch them from there and add the registry as the user's default.
set -eu

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

if [ $# -ne 5 ] || [ "$4" != --key ]; then
    echo "usage: sh add-to-registry.sh DIR NAME URL --key PUBLIC_KEY" >&2
    exit 2
fi
site=$1 name=$2 url=${3%/} key=$5
release=$(dirname -- "$0")
[ -f "$release/SHA256SUMS" ] ||
    fail "$release has no SHA256SUMS" "run the copy of this script that lies among a release's files"
[ -f "$site/keys.minisig" ] ||
    fail "$site is not a registry" "make one with \`hookpack registry init DIR --keys KEYDIR\`"
command -v hookpack >/dev/null || fail "hookpack is not on PATH" "install it first"

staging=$(mktemp -d "$site/.release.XXXXXX")
trap 'rm -rf "$staging"' EXIT
trap 'exit 1' HUP INT TERM

# What would fail for every user fails here instead.
HOOKPACK_HOME=$staging/home hookpack registry add --key "$key" -- "$name" "$url" >/dev/null
grep -q "\"root_key\": *\"$key\"" "$site"/keys/*.json ||
    fail "that is not the root key of $site" "pass the second line of its root.pub"

checksums=
mkdir "$staging/bin"
{ tr -d '\r*' <"$release/SHA256SUMS" && echo; } >"$staging/sums"
while read -r expected archive; do
    case $archive in
        hookpack-[0-9]*.tar.gz) [ -f "$release/$archive" ] || continue ;;
        *) continue ;;
    esac
    actual=$({ sha256sum || shasum -a 256; } <"$release/$archive" 2>/dev/null)
    [ "${actual%% *}" = "$expected" ] || fail "$archive does not match SHA256SUMS" "download it again"
    cp "$release/$archive" "$staging/bin/"
    checksums="${checksums:+$checksums }$expected $archive"
done <"$staging/sums"
[ -n "$checksums" ] || fail "$release has no hookpack archive" "download those for your users' platforms into it"

for installer in install.sh install.ps1; do
    sh "$release/configure.sh" "$release/$installer" "download_url=$url/bin" "checksums=$checksums" \
        "registry_name=$name" "registry_url=$url" "registry_key=$key" >"$staging/$installer"
done

# The archives go first, so that no installer that is served names a missing one.
chmod 644 "$staging"/bin/* "$staging"/install.*
[ -d "$site/bin" ] || mkdir -m 755 "$site/bin"
mv -f "$staging"/bin/* "$site/bin/"
mv -f "$staging"/install.* "$site/"
HOOKPACK_HOME=$staging/home hookpack registry pages -- "$site" >/dev/null
printf '%s\n' "Added the installers to $site. Your users run one of:" \
    "    curl -fsSL $url/install.sh | sh" "    irm $url/install.ps1 | iex"
