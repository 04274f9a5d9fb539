# Every target sets up what it needs, in .venv. It takes Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := shared api/maegeri_api worker cli migrations
# What an install copies or builds, and so must do again when it changes.
INSTALLED := pyproject.toml constraints.txt $(shell find examples api/web -name node_modules -prune -o -type f ! -name 'openapi.*' ! -name '*.pyc' -print)
QUICK_TESTS := $(addprefix tests/,compiler formats model physics/test_dynamics.py physics/test_golden.py \
	problem/test_encodings.py problem/test_problem.py search/test_islands.py search/test_operators.py \
	store/test_formats.py)

.PHONY: demo install test pytest test-quick test-long lint format benchmark lock pictures programs

demo: install
	$(BIN)/maegeri run examples/static_thigh.yaml --out results/static_thigh
	$(BIN)/maegeri run examples/static_thigh_80.yaml --out results/static_thigh_80
	@echo "Wong (2007) reached 0.0224 with 40 pulses and 0.0180 with 80."

install: .venv/installed

# The type checker takes minutes, so it uses the time in which the tests wait for servers.
test:
	$(MAKE) --jobs 2 .venv/installed-dev programs
	$(MAKE) --jobs 2 lint pytest

# With worksteal the tests of one file mostly share a process, and so their fixtures and kernels.
pytest: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# No server, browser or OpenSim, and under two minutes.
test-quick: .venv/installed-quick
	$(BIN)/pytest --numprocesses 2 -m 'not long and not server' $(QUICK_TESTS)

test-long: .venv/installed-dev programs
	$(BIN)/pytest -m long

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	nice $(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python api/web/describe_api.py > api/web/src/api/openapi.json
	cd api/web && ../../$(BIN)/deno task check

format: .venv/installed-dev
	cd api/web && ../../$(BIN)/deno fmt
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

benchmark: .venv/installed-dev .tools/myo-sim/installed programs
	$(BIN)/python -m benchmarks.thigh
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.kick
	$(BIN)/python -m benchmarks.opensim_models
	$(BIN)/python -m benchmarks.components
	$(BIN)/python -m benchmarks.stability
	$(BIN)/python -m benchmarks.ik
	$(BIN)/python -m benchmarks.gait_lab
	$(BIN)/python -m benchmarks.posture
	$(BIN)/python -m benchmarks.ergonomics
	$(BIN)/python -m benchmarks.gait
	$(BIN)/python -m benchmarks.two_cores
	$(BIN)/python -m benchmarks.studies
	$(BIN)/python -m benchmarks.release
	$(BIN)/python -m benchmarks.comparison
	$(BIN)/python -m benchmarks.step
	$(BIN)/python -m benchmarks.cluster
	$(BIN)/python -m benchmarks.lab
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.pages

# Builds the manual into site/. A broken link or anchor fails.
.PHONY: docs
docs: .venv/installed-docs
	$(BIN)/python -m mkdocs build

.venv/installed-docs: pyproject.toml constraints.txt $(wildcard examples/*.yaml) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[docs]'
	touch $@ .venv/installed

# Takes the pictures of the examples and of the pages anew, in about five minutes.
pictures: .venv/installed-dev programs
	$(BIN)/python -m manual.pictures

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .tools/lock
	.tools/lock/bin/pip install --quiet --editable '.[dev]'
	.tools/lock/bin/pip freeze --exclude-editable > constraints.txt

programs:
	@sh tests/support/install-programs.sh

# MuJoCo's model of the legs, for a benchmark. It asks for an older MuJoCo, and so cannot join the dev extras.
.tools/myo-sim/installed: | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --upgrade --target $(@D) myo-sim==0.2.5
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: $(INSTALLED) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@

.venv/installed-quick: $(INSTALLED) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[quick]'
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@ .venv/installed

.venv/installed-dev: $(INSTALLED) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@ .venv/installed .venv/installed-quick
