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

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes PROGRAM=PACKAGE pairs, and installs Debian's package for each program that is missing.
debian_tools() {
    local pair packages=()
    [[ :$PATH: == *:/usr/sbin:* ]] || PATH=$PATH:/usr/sbin
    for pair; do
        command -v "${pair%%=*}" >/dev/null || packages+=("${pair#*=}")
    done
    [ ${#packages[@]} -gt 0 ] || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
}

# Sets cargo up to build for a target whose standard library is not installed, by compiling that too.
# With rustup, `rustup target add` does the same job.
build_standard_library() {
    local bin
    bin=$(conda_tool rust-src=1.96.0 rust=1.96.0)
    export RUSTC=$bin/rustc RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
}

# Sets cargo up for x86_64-unknown-linux-musl.
use_musl() {
    local unwinder=$tools/musl-unwinder-1 source
    debian_tools musl-gcc=musl-tools g++=g++
    build_standard_library
    # Debian's unwinder needs glibc. Rust's sources come with one that does not.
    source=$("$RUSTC" --print sysroot)/lib/rustlib/src/rust/src/llvm-project/libunwind
    [ -e "$unwinder/libunwind.a" ] || (
        mkdir -p "$unwinder" && cd "$unwinder"
        flags=(-c -O2 -fPIC -w -funwind-tables -I "$source/include" -D_LIBUNWIND_IS_NATIVE_ONLY -DNDEBUG)
        musl-gcc "${flags[@]}" -fexceptions "$source"/src/{UnwindLevel1*.c,UnwindRegisters*.S}
        musl-gcc "${flags[@]}" -fno-exceptions -fno-rtti -nostdinc++ "$source/src/libunwind.cpp"
        ar rcs libunwind.a ./*.o
    )
    export CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_LINKER=musl-gcc
    export RUSTFLAGS="-C link-self-contained=no -C relocation-model=static -L $unwinder"
}

# Sets cargo up for x86_64-pc-windows-gnu.
use_mingw() {
    debian_tools x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64
    build_standard_library
}

# Builds both programs for a target, as quickly as can be.
cross_build() {
    CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0 cargo build --locked --workspace --bins --target "$1"
}

# Builds the end-to-end tests, and prints the path of their binary.
end_to_end_tests() {
    cargo test --locked --test e2e --no-run --message-format=json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*e2e-[^"]*\)".*/\1/p'
}

# Passes if the input has these words.
says() {
    local said
    said=$(cat)
    grep -qF -- "$1" <<<"$said" || { echo "error: no \"$1\" in: $said" >&2 && return 1; }
}
