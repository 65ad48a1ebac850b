# Each target sets up .venv first, so Python and make are all that it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: claims test lint bench report docs

claims: .venv/dev
	$(BIN)/pytest identities/catalogue -n auto

test: .venv/dev
	$(BIN)/pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/bench
	$(BIN)/pytest tests/benchmarks --benchmark-only --benchmark-quiet -q $(ARGS)

report: .venv/dev
	$(BIN)/pytest identities/catalogue -n auto --claims-report=report.html

docs: .venv/dev
	$(BIN)/python -m identities.reports.listing > docs/catalogue.md

.venv/dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

.venv/bench: .venv/dev
	$(BIN)/pip install --quiet --editable ".[bench]"
	touch $@
