#!/usr/bin/env bash
# Prints the path of axe-core, the accessibility checker that the page's tests run. It is fetched
# with npm the first time.
set -euo pipefail

version=4.11.0
root=$(cd "$(dirname "$0")/.." && pwd)
folder=${CARGO_TARGET_DIR:-$root/target}/axe-$version
script=$folder/node_modules/axe-core/axe.min.js

mkdir -p "$folder"
[ -f "$script" ] || npm install --silent --no-save --ignore-scripts --prefix "$folder" "axe-core@$version" >&2
echo "$script"
