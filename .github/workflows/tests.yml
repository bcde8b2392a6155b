name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[fast,test]"
      - run: python -m pytest

  scripts:
    strategy:
      fail-fast: false
      matrix:
        script: [run, lowest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # .ci/run installs from this clone
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/${{ matrix.script }}
