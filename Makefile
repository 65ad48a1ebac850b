# Each target sets up .venv first, so Python and make are all that it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: claims test test-lowest lint bench bench-em report docs

claims: .venv/dev
	$(BIN)/pytest identities/catalogue -n auto

test: .venv/dev
	$(BIN)/pytest -n auto

# On the lowest versions that pyproject.toml admits.
test-lowest: .venv/dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable ".[dev]"
	.venv/lowest/bin/pytest -n auto --ignore tests/test_types.py

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/bench
	$(BIN)/pytest tests/benchmarks --benchmark-only --benchmark-quiet -q $(ARGS)

# Each run is saved. To compare with the last: make bench-em ARGS=--benchmark-compare
bench-em: .venv/dev
	$(BIN)/pytest tests/benchmarks/test_hot_loop.py --benchmark-only --benchmark-autosave -q \
		--benchmark-columns=min,median --benchmark-sort=name --benchmark-time-unit=ms --benchmark-name=short $(ARGS)

report: .venv/dev
	$(BIN)/pytest identities/catalogue -n auto --claims-report=report.html

docs: .venv/dev
	$(BIN)/python -m identities.reports.listing > docs/catalogue.md
	$(BIN)/python -m identities.reports.reference > docs/reference.md

.venv/dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

.venv/bench: .venv/dev
	$(BIN)/pip install --quiet --editable ".[bench]"
	touch $@
