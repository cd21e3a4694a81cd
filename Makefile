PYTHON ?= python3
BIN := .venv/bin
DIST ?= dist
# Tests wait on time limits and browsers, so it takes a worker more than there are cores to fill them.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
PYTEST := $(BIN)/pytest -q -n $(WORKERS) --dist worksteal
PARTS := __init__.py py.typed $(patsubst %/__init__.py,%,$(wildcard */__init__.py))

.PHONY: bundle demo rules test-quick test test-toolchains lint

# `check` exits 1 on findings, and the demo is there to show some.
demo: .venv/ready
	@$(BIN)/deadload check fixtures/partly-dead-library --python $(BIN)/python; test $$? -eq 1

# The tests of what only reads source or computes a verdict.
QUICK := audit core project languages lint/test_cases.py lint/test_rules.py mutate/test_scoring.py \
	mutate/test_python_operators.py relevance/test_verdicts.py study/test_statistics.py

test-quick: .venv/ready
	$(PYTEST) -m "not toolchain" $(addprefix tests/,$(QUICK))

test: .venv/ready
	$(PYTEST) -m "not toolchain"

test-toolchains: .venv/ready
	$(PYTEST) -m toolchain

lint: .venv/ready .venv/source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p deadload
	PYTHONPATH=.venv/source $(BIN)/lint-imports --no-cache
	$(BIN)/deadload lint --all --python $(BIN)/python

# The manual's page of rules, from core/explanations.
rules: .venv/ready
	PYTHONPATH=tests $(BIN)/python tests/report/test_explanations.py > docs/rules.md

# deadload with its own Python, git and patch, to mount or copy into any Linux image.
bundle:
	rm -rf $(DIST)/deadload
	bundle/build $(DIST)/deadload $(PARTS)

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# The root is the package, so the linters get a folder of that name that holds only the source.
.venv/source: Makefile
	rm -rf $@ && mkdir -p $@/deadload
	for part in $(PARTS); do ln -s ../../../$$part $@/deadload/$$part; done
