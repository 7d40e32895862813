#!/usr/bin/env bash
# Installs what building llama.cpp takes, where it is missing: a C++ compiler, cmake and libclang.
set -euo pipefail

has() { command -v "$1" >/dev/null; }

has_libclang() {
    [ -n "${LIBCLANG_PATH:-}" ] || [ "$(uname)" = Darwin ] ||
        compgen -G '/usr/lib/llvm-*/lib/libclang.so*' >/dev/null ||
        compgen -G '/usr/lib*/libclang.so*' >/dev/null
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if ! has cargo; then
    echo "Rust is missing: install it from https://rustup.rs" >&2
    exit 2
fi
if has cmake && has c++ && has make && has_libclang; then
    exit 0
fi

echo "Installing a C++ compiler, cmake and libclang." >&2
if has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq build-essential cmake libclang-dev
elif has dnf; then
    as_root dnf install -y gcc-c++ make cmake clang-devel
elif has pacman; then
    as_root pacman -S --needed --noconfirm base-devel cmake clang
elif has brew; then
    brew install cmake
else
    echo "No known package manager: install them by hand, and run this again." >&2
    exit 2
fi
