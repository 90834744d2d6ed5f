PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
QUICK_PROCESSES ?= auto
IN_PARALLEL := --numprocesses=$(QUICK_PROCESSES) --maxprocesses=4 --dist=loadfile
# Slow tests spend much of their time waiting for servers and time limits.
SLOW_PROCESSES ?= 3
MORE_IN_PARALLEL := --numprocesses=$(SLOW_PROCESSES) --dist=loadfile
# Goes before the commands that only compute. CI uses it to lower their priority.
NICE ?=

.PHONY: run workbench bench pictures test test-all test-both-databases test-slow test-stack test-wheel test-image test-gpu test-model test-engine triton check check-code check-content format

run: $(INSTALLED)
	@exec $(BIN)/python manage.py serve --demo $(ARGS)

# The same, with a sandbox worker. It needs bubblewrap, and installs Triton.
workbench: triton
	@exec $(BIN)/python manage.py serve --demo --sandbox $(ARGS)

test: $(INSTALLED)
	$(NICE) $(BIN)/pytest $(IN_PARALLEL) -m "not slow" $(ARGS)

test-all: test-both-databases test-slow test-wheel

# The first run decides which of its tests the second need not repeat.
test-both-databases: $(INSTALLED)
	$(MAKE) test
	$(MAKE) test-stack ARGS="--skip-repeats $(ARGS)"

test-slow: $(INSTALLED)
	$(BIN)/pytest $(MORE_IN_PARALLEL) -m slow $(ARGS)

test-stack: $(INSTALLED)
	$(BIN)/python -m tests.stack $(MORE_IN_PARALLEL) $(ARGS)

test-wheel: $(INSTALLED)
	TEST_WHEEL=1 $(NICE) $(BIN)/pytest tests/packaging/test_installing.py $(ARGS)

# It needs root. docs/developers/testing-the-image.md lists what else it needs, and what it shows.
test-image: $(INSTALLED)
	PATH="$$PATH:$(CURDIR)/.venv/tools/bin" $(BIN)/python -m tests.image $(ARGS)

# It installs nothing, as a borrowed machine has its own torch and perhaps no network.
test-gpu: GPU_PYTHON ?= $(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON))
test-gpu:
	$(GPU_PYTHON) -m tests.gpu $(ARGS)

# It needs llama.cpp's llama-server on the PATH, and downloads 3.4 GB the first time.
test-model: $(INSTALLED)
	$(BIN)/python -m benchmarks.suggestions $(ARGS)

# It needs llama-server and guidellm on the PATH, and downloads 270 MB the first time.
test-engine: $(INSTALLED)
	$(BIN)/python -m benchmarks.engine $(ARGS)

# It needs Chromium and bubblewrap.
pictures: triton
	$(BIN)/python -m tests.pictures

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

check: check-code check-content

check-code: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(NICE) $(BIN)/mypy .
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

check-content: $(INSTALLED)
	$(NICE) $(BIN)/python manage.py check_content

format: $(INSTALLED)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

triton: $(INSTALLED)
	$(BIN)/pip install --quiet --requirement requirements-kernels.txt

# The pip that comes with Python 3.11 takes twice as long as a recent one.
$(INSTALLED): requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
