# Builds and tests a wheel and an archive for each platform, and keeps them as the run's artifacts.
# It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install the tools
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
          python -m pip install "maturin[zig]==1.17.2"

      # Some of these stop the program at points that only a debug build has.
      - name: Run every test
        if: runner.os == 'Linux'
        run: cargo test --locked

      - name: Test the dist profile
        run: cargo test --locked --profile dist --target "$TARGET" --test portable

      # Zig links against glibc 2.17, whatever the runner has.
      - name: Build the wheel
        run: |
          if [ "$RUNNER_OS" = Linux ]; then
            set -- --zig --compatibility manylinux2014
          fi
          maturin build --profile dist --target "$TARGET" --out packages "$@"

      - name: Install the wheel and run it
        run: |
          python -m pip install --no-index packages/*.whl
          skillvet check assets/gate

      # The name is one that cargo-binstall tries by default.
      - name: Pack the archive
        run: |
          name=skillvet-$TARGET-v$(skillvet --version | cut -d ' ' -f 2)
          mkdir -p "$name/completions"
          cp "target/$TARGET/dist/skillvet${{ runner.os == 'Windows' && '.exe' || '' }}" "$name"
          cp -r LICENSE README.md docs "$name"
          skillvet manual > "$name/skillvet.1"
          for shell in bash zsh fish elvish powershell; do
            skillvet completions "$shell" > "$name/completions/skillvet.$shell"
          done
          tar -czf "packages/$name.tar.gz" "$name"
          cd packages
          openssl dgst -sha256 -r "$name.tar.gz" > "$name.tar.gz.sha256"

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: packages
          if-no-files-found: error
