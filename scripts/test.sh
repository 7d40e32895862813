#!/usr/bin/env bash
# Runs every test. The first run downloads three small models, 1.5 GB together, and llama-server
# where scripts/llama-server.sh can get it. Arguments go to `cargo test`.
set -euo pipefail

cd "$(dirname "$0")/.."
scripts/setup.sh
if server=$(scripts/llama-server.sh); then
    export LLAMA_SERVER=$server
else
    [[ " $* " == *" -- "* ]] || set -- "$@" --
    set -- "$@" --skip through_llama_server
    trap 'echo "Left out: the tests named *through_llama_server*, which need a real llama-server." >&2' EXIT
fi
cargo test --workspace --locked --no-fail-fast "$@"
