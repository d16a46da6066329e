name: Release

# A tag drafts a release. A run started by hand does all but that.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
        if: runner.os == 'Linux'
      - name: Check the tag
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(release/version)"
      - run: cargo test --locked --workspace --no-fail-fast
        if: runner.os != 'Windows'
      # The end-to-end tests need a Unix system. On Windows, the `try` job runs the binary instead.
      - run: cargo test --locked --workspace --no-fail-fast --lib --bins
        if: runner.os == 'Windows'
      - run: release/archive dist hookpack "$TARGET"
      - run: release/archive dist hookpack-server "$TARGET"
        if: runner.os == 'Linux'
      - uses: actions/upload-artifact@v5
        with:
          name: archives-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          pattern: archives-*
          merge-multiple: true
          path: dist
      - run: release/assemble dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v$(release/version)"
      - run: release/npm dist dist
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist

  try:
    name: Install on ${{ matrix.runner }}
    needs: assemble
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    env:
      HOOKPACK_INSTALL_DIR: ${{ github.workspace }}/bin
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: dist
      - name: Run install.sh
        if: runner.os != 'Windows'
        run: HOOKPACK_DOWNLOAD_URL="file://$PWD/dist" sh <dist/install.sh
      - name: Run install.ps1
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          $env:HOOKPACK_DOWNLOAD_URL = ([uri] "$PWD\dist").AbsoluteUri
          Get-Content -Raw dist\install.ps1 | Invoke-Expression
      - name: Install the gates, and see that they block
        run: |
          PATH=$PWD/bin:$PATH
          git init --quiet project && cd project
          hookpack install
          echo "git diff --check" >.claude/verify.txt
          hookpack doctor

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
