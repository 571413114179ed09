# Needs only Python 3.11 or newer and make. Flags for the app go in ARGS: make run ARGS=--public
PYTHON ?= python3
BIN := .venv/bin
BYTECODE := --compile-bytecode
INSTALL = $(BIN)/uv pip install --quiet $(BYTECODE)
# More workers than a small machine has cores, since tests also wait. A file stays with one worker.
WORKERS ?= 4
SIDE_BY_SIDE = -n $(WORKERS) --dist loadfile --no-loadscope-reorder
# It finds a Python that the engine installs on. ENGINE_PYTHON names one instead.
ENGINE_ENVIRONMENT = $(BIN)/python -m deploy.engine_python .venv-engine "$(ENGINE_PYTHON)"

.PHONY: run run-gpu space test test-engine test-transcribe test-shipping test-sweeps
.PHONY: test-browsers lint bench soak lock

run: .venv/.app
	$(BIN)/voicebooth serve $(ARGS)

# The machine is looked at before the engine's gigabytes are fetched.
run-gpu: .venv/.app
	@$(ENGINE_ENVIRONMENT)
	$(BIN)/voicebooth preflight --install-in .venv-engine
	@$(MAKE) --no-print-directory .venv-engine/.installed
	$(BIN)/voicebooth serve $(ARGS)

space: .venv/.app
	$(BIN)/python deploy/space.py $(SPACE) $(ARGS)

test: .venv/.browser
	$(BIN)/pytest $(SIDE_BY_SIDE) $(ARGS)

# In one process, so that the tests share one import of vLLM. That import compiles what it uses,
# which is a small part of the engine's gigabytes.
test-engine: BYTECODE :=
test-engine: .venv/.browser .venv-engine/.installed
	$(BIN)/pytest -m engine $(ARGS)

test-transcribe: .venv/.browser .venv/.score
	$(BIN)/pytest -m transcribe $(SIDE_BY_SIDE) $(ARGS)

test-shipping: .venv/.browser
	$(BIN)/pytest -m shipping $(SIDE_BY_SIDE) $(ARGS)

test-sweeps: .venv/.browser
	$(BIN)/pytest -m sweep $(SIDE_BY_SIDE) $(ARGS)

test-browsers: .venv/.browser
	npm ci --ignore-scripts --no-audit --no-fund
	$(BIN)/pytest -m browsers $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	.ci/lint-js

bench: .venv/.browser
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/.browser
	$(BIN)/python -m benchmarks.soak $(ARGS)

# Adds Whisper, for transcripts and for finding misread words.
.PHONY: transcribe
transcribe: .venv/.transcribe

# Adds Whisper and the models that score likeness and quality, for evaluations.
.PHONY: score
score: .venv/.score

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock"
lock: $(BIN)/uv
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) --group dev -c requirements.txt -o requirements-dev.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Voicebooth needs Python 3.11 or newer. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/uv
	$(INSTALL) -p .venv -r requirements.txt -e .
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(INSTALL) -p .venv -r requirements-dev.txt
	@touch $@

.venv/.browser: .venv/.dev
	sh tests/install_browser.sh $(BIN)
	@touch $@

# With pip, which can be pointed at a CPU build of torch (PIP_FIND_LINKS, PIP_EXTRA_INDEX_URL).
.venv/.transcribe: requirements-transcribe.txt .venv/.app
	$(BIN)/python -m pip install --quiet -c requirements.txt -r requirements-transcribe.txt
	@touch $@

.venv/.score: requirements-score.txt .venv/.transcribe
	$(INSTALL) -p .venv --no-deps -r requirements-score.txt
	@touch $@

# Without dependencies, because the file is complete and overrides some of NeMo's pins.
.venv-engine/.installed: requirements-gpu.txt | .venv/.app
	@$(ENGINE_ENVIRONMENT)
	$(INSTALL) -p .venv-engine --no-deps -r requirements-gpu.txt
	@touch $@
