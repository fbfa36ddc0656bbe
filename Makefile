PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lab test lint plots

demo: .venv/installed
	$(BIN)/antroute run geant

lab: .venv/installed
	$(BIN)/antroute lab geant

test: .venv/installed-test
	$(BIN)/pytest -q -n auto

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

plots: .venv/installed
	$(BIN)/python plots/redraw.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
