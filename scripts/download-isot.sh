#!/usr/bin/env bash
# Downloads the ISOT Fake News Dataset (Ahmed, Traore and Saad 2017) as True.csv and Fake.csv.
# Usage: scripts/download-isot.sh FOLDER [URL]
set -euo pipefail

folder=${1:?name the folder for True.csv and Fake.csv}
url=${2:-https://onlineacademiccommunity.uvic.ca/isot/wp-content/uploads/sites/7295/2023/03/News-_dataset.zip}

for name in True.csv Fake.csv; do
    if [ -e "$folder/$name" ]; then
        echo "$folder/$name exists already; move it, or name another folder." >&2
        exit 2
    fi
done
mkdir -p "$folder"
# Unpacked aside, so that a broken download leaves no half file.
stage=$(mktemp -d "$folder/.isot.XXXXXX")
trap 'rm -rf "$stage"' EXIT
curl --fail --location --progress-bar --output "$stage/isot.zip" --url "$url"
unzip -q -j "$stage/isot.zip" '*True.csv' '*Fake.csv' -d "$stage"
mv "$stage/True.csv" "$stage/Fake.csv" "$folder"
echo "Saved $folder/True.csv and $folder/Fake.csv."
