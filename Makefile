PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
REPOSITORY_TESTS := tests/git tests/test_cases.py \
	-k 'not test_cases or repositories/ or safety/ or branches/ or check-and-fix/'
OUTER_PATH := $(PATH)
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: help quick test test-all lint demo fuzz bench test-repositories signals
.PHONY: replay mine shuffle shuffle-python crossing scale

help:
	@echo 'make quick   run the tests that need no git and no compiler, in seconds'
	@echo 'make test    run the tests; ARGS goes to pytest'
	@echo 'make test-all  also run the long sweeps in full, as CI does'
	@echo 'make test-repositories  run the tests of git with the python3, git and git-lfs on PATH'
	@echo 'make signals signal the writing commands at random moments; ARGS goes to the trials'
	@echo 'make lint    ruff, mypy and import-linter'
	@echo 'make demo    move a module of sample_repo/ in a scratch repository, and build it'
	@echo 'make fuzz    fuzz each lexer for FUZZ_SECONDS'
	@echo 'make bench   time relocate; ARGS goes to the benchmark'
	@echo 'These trials take their clones or projects in ARGS; ARGS=--help tells how:'
	@echo 'make replay, make mine   repeat moves that maintainers made; find more of those'
	@echo 'make shuffle, make shuffle-python  make random moves, judged by the compiler or the tests'
	@echo 'make crossing  rebase and merge real commits across a move, with git and with relocate'
	@echo 'make scale   measure time and memory at one and ten times the size'

$(READY): pyproject.toml
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

quick: $(READY)
	$(VENV)/bin/python -m pytest --quiet -m quick --numprocesses=auto --dist=worksteal $(ARGS)

test: $(READY)
	$(VENV)/bin/python -m pytest --numprocesses=auto --dist=worksteal $(ARGS)

test-all: $(READY)
	$(VENV)/bin/python -m pytest --numprocesses=auto --dist=worksteal --exhaustive $(ARGS)

# In an environment of its own, so that it takes whichever Python is first on PATH.
test-repositories: PATH := $(OUTER_PATH)
test-repositories:
	git --version && git lfs version && $(PYTHON) --version
	$(PYTHON) -m venv --clear $(VENV)/repositories
	$(VENV)/repositories/bin/python -m pip install --quiet --disable-pip-version-check --editable . \
		hypothesis pytest pytest-xdist
	$(VENV)/repositories/bin/python -m pytest --numprocesses=auto --dist=worksteal --exhaustive $(REPOSITORY_TESTS) $(ARGS)

signals: $(READY)
	$(VENV)/bin/python -m tests.signal_trials $(ARGS)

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

replay mine shuffle shuffle-python crossing scale: $(READY)
	@$(VENV)/bin/python -m tests.trials.$(subst -,_,$@) $(ARGS)
