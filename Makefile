PYTHON ?= python3
VENV ?= .venv
PYTEST_ARGS ?= --numprocesses auto --maxprocesses 4 --dist loadfile
BIN = $(VENV)/bin

.PHONY: demo test lint bench wheel-check

demo: $(VENV)/.plain
	$(BIN)/rashomon demo

test: $(VENV)/.dev
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check src tests benchmarks .ci
	$(BIN)/mypy src

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/speed.py

wheel-check: $(VENV)/.dev
	$(BIN)/python .ci/check_wheel.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.plain: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@
