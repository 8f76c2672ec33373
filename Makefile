# The tests need Ray, which has no build for a later Python.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup demo test lint floors bench simulate early-stop real-images mutate docs

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/pytest benchmarks --model canary

# A file's tests share their audits, so each file stays with one worker.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The loader tests, with every dependency at the lowest version that pyproject.toml allows.
# The twins belong to the GPU benchmark, which counts its work only with newer libraries.
floors: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/floors
	$(BIN)/uv pip install --quiet --python .venv/floors --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/floors hypothesis pytest-xdist
	.venv/floors/bin/pytest tests/generators/diffusion tests/metrics tests/audits/test_families.py \
		--ignore tests/generators/diffusion/test_twins.py

# On a GPU, `make bench ONLY=sdxl` measures one model within 10 minutes.
bench: $(READY)
	$(BIN)/pytest tests/speed --benchmark-quiet $(if $(ONLY),-k $(ONLY))

simulate: $(READY)
	$(BIN)/python -m tests.support.studies 20
	$(BIN)/python -m tests.support.scenario_runs simulation clip,gram 20
	$(BIN)/python -m tests.support.scenario_runs simulation clip,lpips 20

real-images: $(READY)
	$(BIN)/python -m tests.support.scenario_runs $(ARENA_TEST_DATA) clip,gram 20
	$(BIN)/python -m tests.support.scenario_runs $(ARENA_TEST_DATA) clip,lpips 20

early-stop: $(READY)
	$(BIN)/python -m tests.support.early_stops simulation 100 5000
	$(if $(ARENA_TEST_DATA),$(BIN)/python -m tests.support.early_stops $(ARENA_TEST_DATA) 20 5000)

mutate: $(READY)
	$(BIN)/python -m tests.support.mutations

docs: $(READY)
	$(BIN)/python -m tests.support.generated_docs
	$(BIN)/python -m tests.support.duel_figure
