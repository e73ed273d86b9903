name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1" # Weekly, for the job `wide`.

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    container: # Debian, as root, so that tests/setup can install the programs that tests need.
      image: python:${{ matrix.python }}-bookworm
      options: --init # Some tests orphan a process and wait for it to be reaped.
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  container:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: docker build --tag luong .
      - run: tests/run tests/test_container.py --image luong
      - run: docker build --target train --tag luong-train .
      - run: docker run --rm --entrypoint python3 luong-train -c "import training.run"

  wide: # Random examples may find an old fault, so this does not run on a change.
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: tests/run --wide
