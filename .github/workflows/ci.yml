name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ github.event_name == 'schedule' && 150 || 30 }}
    env:
      FUZZ_SECONDS: ${{ github.event_name == 'schedule' && 600 || 5 }}
    steps:
      - uses: actions/checkout@v5
      # AppArmor denies them to the image's Chromium, which then stops with "No usable sandbox".
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Keep the inputs that broke a fuzz target
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: fuzz-finds
          path: fuzz/artifacts
          if-no-files-found: ignore

  macos:
    runs-on: macos-15
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: cargo clippy --all-targets -- -D warnings
      # The other tests are of Linux's confinement, or need Chromium and GNU tools.
      - run: cargo test --test all runner::
      - run: cargo test --lib -- submission:: sandbox:: check::
