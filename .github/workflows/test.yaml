name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - run: sudo apt-get update && sudo apt-get install --yes poppler-utils
      - run: TRACESCAPE_CHROMIUM="$(command -v google-chrome)" make test

  test-full:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/conda" --override-channels --channel conda-forge conda
          echo "$RUNNER_TEMP/conda/condabin" >> "$GITHUB_PATH"
      - run: sudo apt-get update && sudo apt-get install --yes poppler-utils
      # SLURM and the small disk need namespaces, and so root.
      - run: sudo env "PATH=$PATH" TRACESCAPE_CHROMIUM="$(command -v google-chrome)" make test-full
