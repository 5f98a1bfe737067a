PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: run install install-dev install-models install-clients demo test drills lint

run: install
	@exec $(BIN)/memory_mcp up $(ARGS)

install: $(VENV)/.base
install-dev: $(VENV)/.dev
install-models: $(VENV)/.models
install-clients: $(VENV)/.clients

demo: install
	@$(BIN)/memory_mcp demo

test: install-dev
	$(PYTEST) -m "not drill" $(ARGS)

drills: install-dev install-models
	$(PYTEST) -m drill $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

$(BIN)/python:
	@$(PYTHON) requirements/supported.py
	@$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.base: requirements/base.txt pyproject.toml | $(BIN)/python
	@echo "Installing into $(VENV). The first time, this takes a minute or more."
	@$(PIP) --requirement $<
	@$(PIP) --no-deps --editable .
	@touch $@

$(VENV)/.dev $(VENV)/.models: $(VENV)/.%: requirements/%.txt $(VENV)/.base
	@echo "Installing $< into $(VENV)."
	@$(PIP) --requirement $<
	@touch $@

# Other projects' clients, for the tests of /mem0/ and the recipes. Their pins stay out of ours.
$(VENV)/.clients: requirements/clients.txt $(VENV)/.dev
	@echo "Installing $< into $(VENV)/clients."
	@rm -rf $(VENV)/clients
	@$(PIP) --no-deps --target $(VENV)/clients --requirement $<
	@touch $@
