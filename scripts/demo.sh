#!/usr/bin/env bash
# Builds newsjury, runs extract, train and check on the sample articles, and looks some up in an
# archive of invented fact-checks.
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
archive=(--archive "$results/archive.sqlite")
newsjury archive add "$samples/fact-checks.csv" "${archive[@]}"
newsjury archive search "$samples/posts.csv" "${archive[@]}"
newsjury check "$samples/sober.txt" "$samples/debunk.txt" "${archive[@]}"
