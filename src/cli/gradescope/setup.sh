#!/usr/bin/env bash
# Installs the compilers that submissions may need. Drop the ones that your course does not use.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

update() {
    [[ ${updated:-} ]] || apt-get update
    updated=yes
}

missing=()
@LANGUAGES@
if ((${#missing[@]})); then
    update
    apt-get install -y --no-install-recommends "${missing[@]}"
fi
