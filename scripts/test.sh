#!/usr/bin/env bash
# Runs every test. The first run downloads six small models, 2.0 GB together, and llama-server
# where scripts/llama-server.sh can get it. Arguments go to `cargo test`, and leave out the tests of
# the Python package.
set -euo pipefail

cd "$(dirname "$0")/.."
scripts/setup.sh
given=$#
[[ " $* " == *" -- "* ]] || set -- "$@" --
left_out=
if server=$(scripts/llama-server.sh); then
    export LLAMA_SERVER=$server
else
    set -- "$@" --skip through_llama_server
    left_out+=$'Left out: the tests named *through_llama_server*, which need a real llama-server.\n'
fi
if ! command -v chromedriver >/dev/null || ! command -v npm >/dev/null; then
    set -- "$@" --skip in_chromium
    left_out+=$'Left out: the tests named *in_chromium*, which need Chromium, chromedriver and npm.\n'
fi
trap 'printf %s "$left_out" >&2' EXIT
cargo test --workspace --locked --no-fail-fast "$@"
[ "$given" -gt 0 ] || scripts/test-python.sh
