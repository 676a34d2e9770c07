PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo lint test test-full bench reference

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev,intelex]"
	touch $@

demo: install
	$(BIN)/tracescape demo --cores $(CORES)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test: lint
	$(BIN)/python -m compileall -q src  # hundreds of jobs import it
	$(BIN)/pytest -n auto --dist worksteal

# Needs conda and SLURM: see docs/running.md.
test-full: test
	$(BIN)/pytest -m slow

bench: install
	$(BIN)/python -m benchmarks

reference: install
	$(BIN)/python -m tracescape.study.reference
