#!/bin/sh
# Adds Cluster Studio to this user's application menu, and lets it open projects on a double click.
# Usage: sh install.sh [PROGRAM]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}

first_file() {
    for file in "$@"; do
        [ -f "$file" ] && realpath -s "$file" && return
    done
}

# This folder lies in a bundle, or in a clone.
icon=$(first_file "$here/icon.svg" "$here/../../resources/icon.svg")
[ $# -gt 0 ] || set -- "$here/../clusterstudio" "$(command -v clusterstudio)" \
    "$here/../../.venv/bin/clusterstudio"
program=$(first_file "$@") || {
    echo "Cluster Studio was not found. Name the program: sh $0 PATH/TO/clusterstudio" >&2
    exit 2
}
# A desktop entry escapes twice: once for the command line, and once for the file.
quoted=$(printf %s "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')

mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps"
cp "$icon" "$data/icons/hicolor/scalable/apps/clusterstudio.svg"
cp "$here/clusterstudio.xml" "$data/mime/packages/"
{
    grep -v '^Exec=' "$here/clusterstudio.desktop"
    printf 'Exec="%s" %%f\n' "$quoted"
} > "$data/applications/clusterstudio.desktop"
if command -v update-mime-database > /dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database > /dev/null; then
    update-desktop-database "$data/applications"
fi
echo "Cluster Studio is in the application menu."
