PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements/pins.txt
SOURCES := pyproject.toml requirements/pins.txt
BENCHMARKS := inference scoring overhead smatch_speed structure study study_calibration fidelity \
	human chains reading sensitivity calibration structure_intervals drift deciphering decipher_speed

# Without cached bytecode pytest compiles its plugins at every start, which doubles a cached run.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick setup gguf lint bench compat example schemas pins

demo: .venv/installed
	$(BIN)/pytest --glossobench-config=starter --glossobench-preset=local --glossobench-max-rows=24 -q

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

quick: setup
	HF_HUB_OFFLINE=1 $(BIN)/pytest -n 2 -m "not real_model and not slow" $(ARGS)

setup: .venv/installed-dev

# llama-cpp-python builds from source, in about 16 CPU-minutes. Its tests need real GGUF files.
gguf: setup
	$(INSTALL) --editable ".[gguf]" sentencepiece
	$(BIN)/python -m benchmarks.make_gguf

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(INSTALL) --requirement requirements/bench.txt
	@status=0; for name in $(or $(ONLY),$(BENCHMARKS)); do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || status=1; done; exit $$status

compat: setup
	bash .ci/compat

example: setup
	$(BIN)/pytest --glossobench-config=starter --glossobench-preset=local --glossobench-max-rows=24 --glossobench-out=reports/example -q
	$(BIN)/python -m benchmarks.screenshot reports/example/xx-starter/v1/* docs/report.png

schemas: setup
	$(BIN)/python -m pytest_glossobench.language.schemas

# Rewrites the pins from what .venv holds.
pins:
	$(BIN)/python -m pip list --format=freeze --exclude-editable --exclude pip | sed 's/+.*//' > requirements/pins.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(SOURCES) | $(BIN)/python
	$(INSTALL) --editable ".[transformers]"
	touch $@

.venv/installed-dev: .venv/installed requirements/dev.txt
	$(INSTALL) --requirement requirements/dev.txt
	touch $@
