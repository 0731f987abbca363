PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
BROWSERS := chromium-headless-shell chromium chromium-browser google-chrome

# Or each process that a test starts would compile Byname again.
unexport PYTHONDONTWRITEBYTECODE

ifeq ($(OS),Windows_NT)
$(error Byname does not run on native Windows; install it under WSL)
endif

.PHONY: run test test-slow test-all test-servers browser lint requirements translations

run: .venv/installed
	$(BIN)/byname serve --demo $(ARGS)

test: browser
	cd tests/js && node --test
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: browser
	$(PYTEST) -m slow $(ARGS)

test-all: browser
	cd tests/js && node --test
	$(PYTEST) $(ARGS)

# Every test, on throwaway PostgreSQL and Redis. The language library uses neither.
test-servers: browser
	$(BIN)/python -m tests.services $(PYTEST) --ignore tests/models_ml $(ARGS)

browser: .venv/installed-dev
	@for name in $(BROWSERS); do command -v $$name >/dev/null && exit; done; $(BIN)/playwright install chromium

lint: .venv/installed-dev tests/js/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd tests/js && npm run --silent types
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/python -m tests.translation check

# Brings the catalogues in annotator/locale up to date with the sources, compiles them, and lists what they lack.
translations: .venv/installed-dev
	$(BIN)/python -m tests.translation update

# requirements.txt is generated from pyproject.toml.
requirements: .venv/installed-dev
	$(BIN)/pip-compile --quiet --strip-extras --no-emit-options --no-annotate --no-header \
		--upgrade-package torch==2.13.0 --output-file - pyproject.toml | sed 's/+cpu$$//' > requirements.new
	mv requirements.new requirements.txt

tests/js/node_modules: tests/js/package-lock.json
	cd tests/js && npm ci --no-audit --no-fund
	touch $@

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -m webapp.install
	touch $@

.venv/installed-dev: .venv/installed
	@$(PYTHON) -m webapp.install dev
	touch $@
