PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo up down test test-mail test-browser test-model chaos bench scale lint format setup chromium

demo: $(READY)
	@$(BIN)/keepbook demo

up: $(READY)
	@$(BIN)/keepbook up --detach

down: $(READY)
	@$(BIN)/keepbook down

test: $(READY) chromium
	$(BIN)/pytest -n auto --dist loadgroup $(ARGS)

test-mail: $(READY)
	$(BIN)/pytest tests/mail $(ARGS)

test-browser: $(READY) chromium
	$(BIN)/pytest tests/browser $(ARGS)

test-model: $(READY)
	$(BIN)/pytest tests/real_model $(ARGS)

chaos: $(READY)
	$(BIN)/pytest tests/chaos -s --faults=100 $(ARGS)

scale: $(READY)
	$(BIN)/python -m benchmarks.scale $(ARGS)

bench: $(READY)
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(BIN)/python -m benchmarks $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

setup: $(READY)

chromium: $(READY)
	@scripts/install_chromium.sh

$(UV):
	$(PYTHON) scripts/install_uv.py .tools

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --all-extras --compile-bytecode
	@touch $@
