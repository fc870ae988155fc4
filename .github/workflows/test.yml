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

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # Nothing is pinned, so the newest Python gets the newest of everything.
          python-version: ${{ github.event_name == 'schedule' && '3.x' || '3.11' }}
      - name: Cache MNIST
        uses: actions/cache@v4
        with:
          path: ~/.cache/ufldl
          key: mnist-${{ hashFiles('ufldl/data/catalogue.py') }}
      - run: make lint
      - run: make docs
      - run: make test
      - if: github.event_name == 'schedule'
        run: make test-long
