PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo install lint test test-slurm bench ship docs

demo: install
	"$(BIN)/snakemake" demo
	@echo "The demo's report is $(CURDIR)/demo/results/report/thalweg.html"

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) tools/install.py
	touch $@

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" src
	"$(BIN)/snakemake" --lint

# Replaces the model `camels` in the package by the one that the pipeline has trained.
ship: install
	"$(BIN)/snakemake" results/models/basins/exported.safetensors
	cp results/models/basins/exported.safetensors src/thalweg/basins/camels.safetensors

docs: install
	"$(BIN)/python" tools/reference.py
	"$(BIN)/python" tools/tutorials.py

test: install
	"$(BIN)/pytest" --numprocesses 2 --dist worksteal

# For a throw-away machine: see docs/cluster.md.
test-slurm: install
	"$(BIN)/pytest" --capture no tests/slurm/check_demo.py

bench: install .venv-peers/installed
	"$(BIN)/snakemake" --quiet all -- ingest
	"$(BIN)/python" -m benchmarks $(PARTS)

.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
