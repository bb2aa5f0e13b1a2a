PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test test-quick test-live lint constraints

run: .venv/.runtime-installed
	$(BIN)/python -m core $(OPTIONS)

test: .venv/.dev-installed
	$(BIN)/python -m pytest $(OPTIONS)

test-quick: .venv/.dev-installed
	$(BIN)/python -m pytest -m "not slow and not browser" $(OPTIONS)

# Contacts FHFA, FRED and the City of Chicago.
test-live: .venv/.dev-installed
	$(BIN)/python -m pytest --live -m live $(OPTIONS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

# Upgrades every library and pins the result.
constraints: .venv/.created
	$(BIN)/python -m pip install --quiet --upgrade --upgrade-strategy eager -r requirements.txt --group dev
	{ echo '# The tested versions. `make constraints` regenerates this file.'; \
	  $(BIN)/python -m pip list --format freeze --exclude pip; } > constraints.txt

# Uses the first of: an installed Python of the tested version, one that uv downloads, a newer $(PYTHON).
.venv/.created: .python-version
	@for python in $(PYTHON) python$(PYTHON_VERSION); do \
	  if $$python --version 2>/dev/null | grep -qF 'Python $(PYTHON_VERSION).'; then \
	    exec $$python -m venv --clear .venv; \
	  fi; \
	done; \
	echo 'Obtaining Python $(PYTHON_VERSION) with uv'; \
	$(PYTHON) -m venv --clear .venv-uv && .venv-uv/bin/python -m pip install --quiet uv \
	  && python=$$(.venv-uv/bin/uv run --no-project --isolated --python $(PYTHON_VERSION) \
	    python -c 'import sys; print(sys._base_executable)') \
	  && exec "$$python" -m venv --clear .venv; \
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Install Python 3.14 or newer, then retry.")' \
	  && echo 'Python $(PYTHON_VERSION) is unavailable. Using $(PYTHON), without pmdarima.' \
	  && $(PYTHON) -m venv --clear .venv
	@touch $@

.venv/.runtime-installed: .venv/.created requirements.txt constraints.txt
	@echo 'Installing the libraries, which takes a minute or two'
	$(INSTALL) -r requirements.txt
	@touch $@

.venv/.dev-installed: .venv/.runtime-installed pyproject.toml
	$(INSTALL) --group dev
	@touch $@
