PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo install lint test ship

demo: install
	"$(BIN)/snakemake" demo
	@echo "The demo's report is $(CURDIR)/demo/results/report/thalweg.html"

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable '.[dev]'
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

test: install
	"$(BIN)/pytest" --numprocesses 2 --dist worksteal
