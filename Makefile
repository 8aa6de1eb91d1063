# `make demo` and `make test` need only Python 3.11 or later; they install the rest into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lean lint bench

demo: .venv/.has-plot
	$(BIN)/oigsat hall instances/predictions.csv --names model -n 1..11 --fractional
	mkdir -p build
	$(BIN)/oigsat hall instances/predictions.csv --names model -n 4 --fractional --certificate build/hall.json
	$(BIN)/python -I -S oigsat/checker.py build/hall.json

test: .venv/.has-test
	$(BIN)/python -m pytest -n auto --dist worksteal

# Needs `lake`, which comes with Lean.
lean: .venv/.has-test
	cd lean && lake build
	$(BIN)/python -m pytest -n auto --dist worksteal lean/tests

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# SUITES names some of the files in benchmarks/; by default all of them run.
# TABLES names a folder of further tables for the suite `tables`.
bench: .venv/.has-bench
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
