name: Packages

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest image, since a package needs the glibc that it was built with.
          - { system: linux, runner: ubuntu-22.04, binary: plenum }
          - { system: macos, runner: macos-latest, binary: plenum }
          # Static, so that no Visual C++ runtime has to be installed.
          - { system: windows, runner: windows-latest, binary: plenum.exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 240
    env:
      RUSTFLAGS: ${{ matrix.flags }}
      RUSTUP_TOOLCHAIN: "1.100"
    steps:
      - run: |
          git config --global core.autocrlf false
          echo "CARGO_TARGET_DIR=$RUNNER_TEMP/target" >>"$GITHUB_ENV"
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: actions/checkout@v6
      - if: matrix.system == 'windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"

      - run: cargo clippy --locked -- -D warnings
      - run: cargo test --locked --workspace --features temporal
        env:
          CARGO_INCREMENTAL: 0
          CARGO_PROFILE_DEV_DEBUG: false
      - run: cargo build --locked --profile dist --features temporal --config packaging/config.toml
      - run: packaging/${{ matrix.system }}/build "$CARGO_TARGET_DIR/dist/${{ matrix.binary }}" packages

      - name: Install and run the .deb
        if: matrix.system == 'linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./packages/*.deb
          plenum doctor
      - name: Unpack and run the app
        if: matrix.system == 'macos'
        run: |
          ditto -x -k packages/*.zip "$RUNNER_TEMP"
          codesign --verify "$RUNNER_TEMP/Plenum.app"
          "$RUNNER_TEMP/Plenum.app/Contents/MacOS/plenum" doctor
      - name: Install and run the installer's program
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item packages/*-setup.exe) /S
          $env:Path = [Environment]::GetEnvironmentVariable('Path', 'User')
          plenum doctor

      - uses: actions/upload-artifact@v6
        with:
          name: plenum-${{ matrix.system }}
          path: packages
