PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PROCESSES ?= 2
LOWEST := .venv-lowest
LOWEST_TESTS ?= tests/logs/test_files.py tests/logs/test_moodle.py tests/models/test_oracles.py \
	tests/figures/test_paper.py tests/reports/test_secrets.py

.PHONY: run test lint pytest test-host test-lowest bench

run: $(INSTALLED)
	$(BIN)/learnmap $(ARGS)

test: $(INSTALLED)
	$(MAKE) --jobs 2 lint pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The kernels are compiled first, or every process would compile them for itself.
pytest: $(INSTALLED)
	$(BIN)/python -c "from learnmap.pipelines.models.search.compiling import warm_up; warm_up()"
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(PROCESSES) --dist loadgroup --no-loadscope-reorder $(ARGS)

# What a host does, in an environment of its own. It needs nginx and openssl.
test-host: $(INSTALLED)
	$(BIN)/pytest -m host tests/host

# The oldest version that pyproject.toml allows of each dependency, on the tests that reach most of them.
test-lowest: $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -r pyproject.toml --extra patterns --extra mining
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest hypothesis hmmlearn openpyxl odfpy pillow
	NUMBA_CACHE_DIR=$(LOWEST)/numba $(LOWEST)/bin/python -m pytest $(LOWEST_TESTS)

bench: $(INSTALLED)
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
