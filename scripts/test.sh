#!/usr/bin/env bash
# Runs every test. The first run downloads three small models, 1.5 GB together.
# Arguments go to `cargo test`.
set -euo pipefail

cd "$(dirname "$0")/.."
scripts/setup.sh
cargo test --workspace --locked --no-fail-fast "$@"
