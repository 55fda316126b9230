name: Build

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  PYTHONUTF8: "1"

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: apk, runner: ubuntu-latest }
          - { target: ipa, runner: macos-latest } # Without a provisioning profile, an unsigned Xcode archive.
          - { target: macos, runner: macos-latest }
          - { target: windows, runner: windows-latest }
          - { target: linux, runner: ubuntu-latest }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install Flet's command line
        run: python -m pip install -c constraints.txt "flet[cli]"
      - name: Install the libraries that a Linux build needs
        if: matrix.target == 'linux'
        run: |
          sudo apt-get update
          flet --version --json | jq -r '.linux_dependencies[]' | xargs sudo apt-get install -y
      - name: Build
        run: flet build ${{ matrix.target }} --python-version 3.13 --build-number ${{ github.run_number }} --yes --no-rich-output
      - name: Pack it, which keeps its permissions and links
        run: tar -czf wikichat-${{ matrix.target }}.tar.gz -C build/${{ matrix.target }} .
      - uses: actions/upload-artifact@v5
        with:
          name: wikichat-${{ matrix.target }}
          path: wikichat-${{ matrix.target }}.tar.gz
          if-no-files-found: error
