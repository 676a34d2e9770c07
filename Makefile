PYTHON ?= python$(shell cat .python-version)
CORES ?= all
BIN := .venv/bin
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed
PIP_INSTALL := $(BIN)/python -m pip install -qq --constraint constraints.txt

.PHONY: install demo lint test test-full bench reference constraints

install: $(INSTALLED)

# What a run needs.
$(RUNNABLE): pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable .
	touch $@

# That, and the tools of development.
$(INSTALLED): pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable ".[dev,intelex]"
	touch $@ $(RUNNABLE)

demo: $(RUNNABLE)
	$(BIN)/tracescape demo --cores $(CORES)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict  # fails on a broken link or anchor

test: lint
	$(BIN)/python -m compileall -q src  # hundreds of jobs import it
	$(BIN)/pytest -n auto --dist worksteal

# Needs conda and SLURM: see docs/running.md.
test-full: test
	$(BIN)/pytest -m slow -n auto --dist loadfile

bench: install
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks

reference: install
	$(BIN)/python -m tracescape.study.reference

# Records the versions in .venv. On macOS, xgboost takes the place of xgboost-cpu.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable \
	  | awk '{ print } sub(/^xgboost-cpu/, "xgboost") { print }' > constraints.txt
