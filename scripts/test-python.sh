#!/usr/bin/env bash
# Builds a debug wheel from what `cargo test --workspace` has built, installs it in a virtual
# environment, and runs the Python tests on it. Arguments go to unittest, such as `-k Tables`.
# With --prepare it only makes the environment, which needs no Cargo.
set -euo pipefail

cd "$(dirname "$0")/.."
root=$PWD
work=${CARGO_TARGET_DIR:-$root/target}/python
[ -d "$work/venv" ] || python3 -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
install() { pip install --quiet --disable-pip-version-check --no-compile "$@"; }
install --requirement python/tests/requirements.txt
[ "${1:-}" != --prepare ] || exit 0

# maturin asks for this one package, with flags for any CPU, and so would build all else again.
# Here it gets the workspace's own build. `--examples` brings the features that the tests have.
cat >"$work/cargo" <<END
#!/bin/sh
[ "\$1" = rustc ] && set -- build --workspace --locked --lib --examples --message-format json-render-diagnostics
exec "$(command -v cargo)" "\$@"
END
chmod +x "$work/cargo"
rm -rf "$work/wheels"
CARGO=$work/cargo maturin build --quiet --out "$work/wheels" --compatibility linux \
    --compression-method stored
install --force-reinstall --no-deps "$work"/wheels/*.whl

cd "$work"
python -m unittest discover --start-directory "$root/python/tests" "$@"
