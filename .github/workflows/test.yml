name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # weekly, so that a new release of a dependency fails here first
  workflow_dispatch:

permissions:
  contents: read

env:
  UFLDL_DATA: ${{ github.workspace }}/.data

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # Nothing is pinned, so the newest Python gets the newest of everything.
          python-version: ${{ github.event_name == 'schedule' && '3.x' || '3.11' }}
      - name: Cache MNIST
        uses: actions/cache@v6
        with:
          path: .data
          key: mnist-${{ hashFiles('ufldl/data/catalogue.py') }}
      - if: runner.os == 'Linux'
        run: make lint test-book
      - if: runner.os != 'Windows'
        run: make test
      - if: runner.os == 'Windows' # which has no make
        shell: bash
        run: |
          pip install --editable ".[test]"
          ufldl download
          pytest
      - if: runner.os == 'Linux' && github.event_name == 'schedule'
        run: make test-long
