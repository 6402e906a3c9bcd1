PYTHON ?= python3
CORES ?= 2
BIN := .venv/bin
REAL := --configfile config/physionet2019.yaml $(if $(DATA),--config data="$(DATA)")

.PHONY: run test test-slow lint real regression pin validate benchmark

run: .venv/installed  # the simulated demo
	$(BIN)/snakemake --cores $(CORES)
	@echo "Open results/demo/report.html"

test: .venv/installed-dev
	$(BIN)/pytest -n $(CORES) --dist loadfile -m "not slow"

test-slow: .venv/installed-dev  # those that run the whole workflow many times
	$(BIN)/pytest -n $(CORES) --dist loadfile -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

real: .venv/installed  # both studies; DATA=DIR reads PhysioNet 2019 from there
	$(BIN)/snakemake --cores $(CORES) $(REAL)

regression: run $(if $(DATA),real)  # fails where a published figure has moved
	$(BIN)/python maintenance/pin.py check demo
	$(if $(DATA),$(BIN)/python maintenance/pin.py check physionet2019)

pin: run real  # accepts the present figures, and writes them into the docs
	$(BIN)/python maintenance/pin.py update demo
	$(BIN)/python maintenance/pin.py update physionet2019

validate: .venv/installed
	$(BIN)/python benchmarks/validate_coverage.py
	$(BIN)/python benchmarks/validate_silent_running.py
	$(BIN)/python benchmarks/validate_diagnosis.py --cores $(CORES)

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py $(if $(DATA),--data "$(DATA)")

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Crossward needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r envs/requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed envs/requirements-dev.txt
	$(BIN)/pip install --quiet -r envs/requirements.txt -r envs/requirements-dev.txt
	touch $@
