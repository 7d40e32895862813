#!/usr/bin/env bash
# Prints the path of a llama-server for the tests: the one that LLAMA_SERVER names, or the one on
# the PATH, or conda-forge's CPU build, which it installs under target/. Fails if it can get none.
set -euo pipefail

cd "$(dirname "$0")/.."
if [ -n "${LLAMA_SERVER:-}" ]; then
    command -v "$LLAMA_SERVER" && exit 0
    echo "LLAMA_SERVER names no program." >&2
    exit 2
fi
command -v llama-server && exit 0

mkdir -p "${CARGO_TARGET_DIR:-target}"
prefix=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/llama-server
if [ ! -e "$prefix/installed" ]; then
    if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "There is no llama-server, and no micromamba, mamba or conda to install one with." >&2
        exit 2
    fi
    echo "Installing llama-server from conda-forge." >&2
    rm -rf "$prefix"
    "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge 'llama.cpp=*=cpu_*' >&2
    touch "$prefix/installed"
fi
echo "$prefix/bin/llama-server"
