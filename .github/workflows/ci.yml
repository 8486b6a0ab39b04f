name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  # The five worlds against their pinned hashes, the window, a film and a sweep.
  systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Software OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3
      - run: python start.py --version
      - run: .venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python experiments/smoke.py
        env:
          GALLIUM_DRIVER: llvmpipe

  installs:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.9", ways: start }
          - { system: ubuntu-latest, python: "3.15", ways: start }
          - { system: ubuntu-latest, python: "3.14" }
          - { system: ubuntu-24.04-arm, python: "3.13" }
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y libgl1 libegl1 libglu1-mesa libgl1-mesa-dri
      - run: python -m pip install uv
      - run: python experiments/installs.py ${{ matrix.ways }}
