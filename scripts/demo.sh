#!/usr/bin/env bash
# Builds newsjury, and runs extract, train and check on the sample articles.
# Usage: scripts/demo.sh [FOLDER]    The results go to FOLDER, by default target/demo.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
results=${1:-$target/demo}
samples=$root/data/samples

"$root/scripts/setup.sh"
(cd "$root" && cargo build --release --locked)
PATH=$target/release:$PATH

set -x
agents extract "$samples/articles.csv" -o "$results/scores.csv"
ensemble train "$results/scores.csv" -o "$results/run"
newsjury check "$samples/reliable.txt" "$samples/unreliable.txt"
