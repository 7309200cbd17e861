PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: help quick test lint demo fuzz bench

help:
	@echo 'make quick   run the tests that need no git and no compiler, in seconds'
	@echo 'make test    run the tests; ARGS goes to pytest'
	@echo 'make lint    ruff, mypy and import-linter'
	@echo 'make demo    move a module of sample_repo/ in a scratch repository, and build it'
	@echo 'make fuzz    fuzz each lexer for FUZZ_SECONDS'
	@echo 'make bench   time relocate; ARGS goes to the benchmark'

$(READY): pyproject.toml
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

quick: $(READY)
	$(VENV)/bin/python -m pytest --quiet tests/quick $(ARGS)

test: $(READY)
	$(VENV)/bin/python -m pytest --numprocesses=auto --dist=worksteal $(ARGS)

lint: $(READY)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

demo: $(READY)
	@sh tests/demo.sh

FUZZ_SECONDS ?= 600
fuzz: $(READY)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[fuzz]'
	$(VENV)/bin/python -m tests.fuzz cmake -max_total_time=$(FUZZ_SECONDS)
	$(VENV)/bin/python -m tests.fuzz cpp -max_total_time=$(FUZZ_SECONDS)
	$(VENV)/bin/python -m tests.fuzz text -max_total_time=$(FUZZ_SECONDS)

bench: $(READY)
	$(VENV)/bin/python -m tests.bench $(ARGS)
