# Builds the addon for every platform, tests it in Godot on each desktop, and makes its zip and the web demo.
# A version tag also gets a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.94"
  GODOT_VERSION: 4.6.3-stable
  GH_TOKEN: ${{ github.token }}

defaults:
  run:
    shell: bash

jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux, runner: ubuntu-24.04, zip: linux.x86_64, program: "Godot_*.x86_64" }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, zip: linux.arm64, program: "Godot_*.arm64" }
          - { target: windows, runner: windows-2025, zip: win64.exe, program: "Godot_*_win64.exe" }
          - { target: windows-arm64, runner: windows-11-arm, zip: windows_arm64.exe, program: "Godot_*_arm64.exe" }
          - { target: macos, runner: macos-15, zip: macos.universal, program: Godot.app/Contents/MacOS/Godot }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.94 --profile minimal
      - name: Check that this platform has the pinned hashes
        run: cargo test --locked --package throng --test promises -- determinism pinned_scenes samples
      - run: cargo xtask build --target ${{ matrix.target }}
      - name: Download Godot
        run: |
          cd "$RUNNER_TEMP"
          gh release download "$GODOT_VERSION" --repo godotengine/godot --pattern 'Godot_v*-stable_${{ matrix.zip }}.zip'
          unzip -q Godot_v*.zip
          echo "GODOT=$RUNNER_TEMP/$(echo ${{ matrix.program }})" >>"$GITHUB_ENV"
      - name: Run the headless tests and compile the shaders, with the library that ships
        run: cargo xtask test library
      - uses: actions/upload-artifact@v5
        with:
          name: library-${{ matrix.target }}
          path: godot/addons/throng/bin/
          if-no-files-found: error
      - uses: actions/upload-artifact@v5
        with:
          name: symbols-${{ matrix.target }}
          path: target/symbols/

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: android, targets: android android-x86_64, runner: ubuntu-24.04 }
          - { name: ios, targets: ios, runner: macos-15 }
          - { name: web, targets: web, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.94 --profile minimal
      - if: matrix.name == 'web'
        uses: mymindstorm/setup-emsdk@v14
        with:
          version: 4.0.9
      - run: cargo xtask build --target ${{ matrix.targets }}
      - uses: actions/upload-artifact@v5
        with:
          name: library-${{ matrix.name }}
          path: godot/addons/throng/bin/
          if-no-files-found: error
      - uses: actions/upload-artifact@v5
        with:
          name: symbols-${{ matrix.name }}
          path: target/symbols/

  package:
    needs: [desktop, elsewhere]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.94 --profile minimal
      - uses: actions/download-artifact@v5
        with:
          pattern: library-*
          path: libraries
          merge-multiple: true
      - uses: actions/download-artifact@v5
        with:
          pattern: symbols-*
          path: symbols
          merge-multiple: true
      - name: Download Godot and its web template
        run: |
          cd "$RUNNER_TEMP"
          gh release download "$GODOT_VERSION" --repo godotengine/godot \
            --pattern 'Godot_v*-stable_linux.x86_64.zip' --pattern 'Godot_v*-stable_export_templates.tpz'
          unzip -q Godot_v*.zip
          unzip -qj Godot_v*.tpz templates/web_dlink_nothreads_release.zip
          echo "GODOT=$RUNNER_TEMP/$(echo Godot_*.x86_64)" >>"$GITHUB_ENV"
      - run: cargo xtask package --libraries libraries
      - name: Export the web demo
        run: cargo xtask export survivors --target web --libraries libraries --template "$RUNNER_TEMP/web_dlink_nothreads_release.zip"
      - name: Pack the web demo and the symbols
        run: |
          zip -qj target/throng-web-demo.zip target/games/survivors-web/*
          zip -qj target/throng-symbols.zip symbols/*
      - uses: actions/upload-artifact@v5
        with:
          name: throng
          path: target/throng-*.zip
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" target/throng-*.zip --draft --generate-notes
