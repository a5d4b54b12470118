name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # Each is built on its own architecture, since packaging runs the binary.
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            tags: --compatibility manylinux2014
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            tags: --compatibility manylinux2014
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      # One build makes the wheel and the binary. pyproject.toml links it statically on Linux.
      - run: pipx run maturin build --release --locked --out . ${{ matrix.tags }}
      - name: Install the wheel outside the checkout
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index ./*.whl
          echo "BINARY=$RUNNER_TEMP/venv/bin/tritree-check" >> "$GITHUB_ENV"
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep -E 'static(ally|-pie) linked'
      - name: Check that it can pack itself for Gradescope
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: cd "$RUNNER_TEMP" && "$BINARY" export gradescope --out autograder.zip
      - name: Check that the tag is the version
        run: test "$("$BINARY" --version)" = "tritree-check ${GITHUB_REF_NAME#v}"
      - name: Package
        run: |
          name=tritree-check-$GITHUB_REF_NAME-$TARGET
          mkdir -p "$name/completions"
          cp "$BINARY" LICENSE README.md "$name"
          "$name/tritree-check" man > "$name/tritree-check.1"
          "$name/tritree-check" completions bash > "$name/completions/tritree-check.bash"
          "$name/tritree-check" completions zsh > "$name/completions/_tritree-check"
          "$name/tritree-check" completions fish > "$name/completions/tritree-check.fish"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            tritree-check-*.tar.gz
            *.whl

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum tritree-check-*.tar.gz ./*.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tritree-check-*.tar.gz ./*.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
