#!/usr/bin/env bash
# Installs the last commit as a user would, and has the installed commands do the main job in an
# empty folder outside the checkout. A release build takes long; the two installs share dependencies.
# Usage: scripts/check-install.sh [git] [package]    By default both.
# With CARGO_TARGET_DIR set, the build stays there and a later run reuses it.
set -euo pipefail

[ $# -gt 0 ] || set -- git package
for way in "$@"; do
    if [ "$way" != git ] && [ "$way" != package ]; then
        echo "Usage: $0 [git] [package]" >&2
        exit 2
    fi
done

checkout=$(cd "$(dirname "$0")/.." && pwd)
"$checkout/scripts/setup.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "${CARGO_TARGET_DIR:=$work/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR

# A clone holds what is committed and nothing else.
git clone --quiet "$checkout" "$work/clone"
samples=$work/clone/data/samples
cd "$work"

install_from_git() {
    cargo install --locked --root "$1" --git "file://$work/clone" newsjury
}

install_from_package() (
    (cd clone && cargo package --workspace --exclude newsjury-python --no-verify --locked \
        --target-dir "$work/packed")
    mkdir -p unpacked
    cd unpacked
    for crate in "$work"/packed/package/*.crate; do
        name=$(basename "$crate")
        mkdir -p "${name%-*}"
        tar -xzf "$crate" -C "${name%-*}" --strip-components 1
    done
    patches=()
    for library in newsjury-*; do
        patches+=(--config "patch.crates-io.$library.path='$library'")
    done
    cargo install --locked --root "$1" --path newsjury "${patches[@]}"
)

# expect FILE PATTERN
expect() {
    if ! grep -Eq "$2" "$1"; then
        echo "FAILED: $1 has no $2" >&2
        exit 1
    fi
}

do_main_job() (
    bin=$1/bin
    mkdir "$1/empty"
    cd "$1/empty"
    export NEWSJURY_CACHE=$1/cache

    "$bin/agents" extract "$samples/articles.csv" --limit 24 -o scores.csv
    expect scores.csv ',(real|fake)(,[01]\.[0-9]{6}){4},'
    "$bin/ensemble" train scores.csv -o run
    expect run/metrics.json '"auc": [01]\.'
    expect run/report.html 'data:image/png'
    "$bin/newsjury" check "$samples/reliable.txt" --json >reliable.json
    expect reliable.json '"verdict":"real"'
    "$bin/newsjury" check "$samples/unreliable.txt" --ensemble run --json >unreliable.json
    expect unreliable.json '"verdict":"fake"'
    "$bin/newsjury" claims "$samples/reliable.txt" --json >claims.json
    expect claims.json '"article_verdict":"(no_fault_found|mixed|misleading)"'
)

for way in "$@"; do
    # Cargo goes by no file's date in a git checkout or a package, and would keep an earlier build.
    cargo clean --quiet --release --manifest-path clone/Cargo.toml \
        -p newsjury -p newsjury-agents -p newsjury-ensemble -p newsjury-models \
        -p newsjury-sources -p newsjury-text
    "install_from_$way" "$work/$way"
    do_main_job "$work/$way"
    echo "Passed: the install from $way."
done
