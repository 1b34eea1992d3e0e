# `make help` lists the commands. Each one sets up what it needs.
#   ANSIBLE_CORE=2.19   use that release line, in a virtual environment of its own
#   PYTHON=python3.13   the Python to make the virtual environment from
#   ARGS='...'          more arguments for the command: ansible-playbook's, pytest's or the benchmark's

ANSIBLE_CORE ?=
VENV ?= .venv$(if $(ANSIBLE_CORE),-$(ANSIBLE_CORE))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import tomllib' 2>/dev/null && echo $$python && break; done)
NO_PYTHON = Missing: Python 3.11 or newer. Install it, or name it with PYTHON=/path/to/python
FILL = $(or $(PYTHON),$(error $(NO_PYTHON))) scripts/fill_venv.py $(VENV) --ansible-core '$(ANSIBLE_CORE)'
BIN = $(abspath $(VENV))/bin

export PATH := $(BIN):$(PATH)
# An installed release must not stand in for the clone.
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/collections
# ansible-core sets this off on every start with newer releases of cryptography.
export PYTHONWARNINGS ?= ignore:DSA is deprecated
# Ansible refuses to start in a locale that is not UTF-8.
ifneq ($(shell locale charmap 2>/dev/null),UTF-8)
export LC_ALL := C.UTF-8
endif

.PHONY: help setup demo onboard test lint pytest molecule test-live sweep bench reference

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 18

setup: $(VENV)/.dev ## Fill .venv with Ansible and the test tools

demo: $(VENV)/.run ## Onboard three simulated workstations: no key, Docker or root
	@$(BIN)/python -m tests.simulated.demo

onboard: $(VENV)/.run ## Onboard this machine, for real
	@$(BIN)/python -m scripts.onboard_here $(ARGS)

test: setup ## Every check that needs no root
	@$(MAKE) --no-print-directory --jobs=2 --output-sync molecule lint
	@$(MAKE) --no-print-directory pytest

lint: setup ## Only the linters
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint </dev/null
	$(BIN)/antsibull-docs lint-collection-docs --plugin-docs . </dev/null
	$(BIN)/python -m scripts.reference --check

pytest: setup ## Only the unit, contract and simulated tests
	$(BIN)/pytest --numprocesses auto --dist worksteal --quiet $(ARGS)

molecule: setup ## Only Molecule, for both roles, on simulated hosts
	$(BIN)/molecule test --scenario-name openshell --scenario-name nemoclaw </dev/null

test-live: setup ## Test on disposable hosts with real Docker, OpenShell and OpenClaw (needs root)
	$(BIN)/pytest tests/live $(ARGS)

sweep: setup ## Try each kind of fault at each external call, on simulated hosts
	$(BIN)/python -m tests.sweep $(ARGS)

bench: setup ## Measure against the baselines, on live hosts (needs root)
	$(BIN)/python -m benchmarks $(ARGS)

reference: $(VENV)/.run ## Write docs/reference from the modules' and roles' own documentation
	$(BIN)/python -m scripts.reference

$(VENV)/.run: pyproject.toml
	@$(FILL)
	@touch $@

$(VENV)/.dev: pyproject.toml
	@$(FILL) --dev
	@touch $(VENV)/.run $@
