#!/usr/bin/env bash
# Installs the compilers that submissions may need. Drop the ones that your course does not use.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

missing=()
command -v c++ >/dev/null && command -v make >/dev/null || missing+=(build-essential)
command -v cmake >/dev/null || missing+=(cmake)
command -v python3 >/dev/null || missing+=(python3)
command -v rustc >/dev/null || missing+=(rustc)
# The default JDK of Ubuntu 22.04 is 11, which has no records, text blocks or switch expressions.
java=$(javac -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p' || true)
if ((${#missing[@]} || ${java:-0} < 17)); then
    apt-get update
    if ((${java:-0} < 17)); then
        newest=$(apt-cache search --names-only '^openjdk-[0-9]+-jdk-headless$' | cut -d' ' -f1 | sort -V | tail -n 1)
        missing+=("${newest:-openjdk-17-jdk-headless}")
    fi
    apt-get install -y --no-install-recommends "${missing[@]}"
fi
