# Builds the addon for Windows, macOS and Linux and makes its zip. A version tag also gets a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.94"

jobs:
  library:
    strategy:
      matrix:
        # The oldest Linux runners give libraries that load on the most systems.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, windows-2022, windows-11-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.94 --profile minimal
      - name: Check that this platform has the pinned hashes
        run: cargo test --locked --package throng --test promises -- determinism pinned_scenes
      - run: cargo xtask build
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.runner }}
          path: godot/addons/throng/bin/
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.94 --profile minimal
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          path: libraries
          merge-multiple: true
      - run: cargo xtask package --libraries libraries
      - uses: actions/upload-artifact@v4
        with:
          name: throng
          path: target/throng-*.zip
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" target/throng-*.zip --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
