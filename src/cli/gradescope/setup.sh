#!/usr/bin/env bash
# Installs the compilers that submissions may need. Drop the ones that your course does not use.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

missing=()
@LANGUAGES@
if ((${#missing[@]})); then
    apt-get update
    apt-get install -y --no-install-recommends "${missing[@]}"
fi
