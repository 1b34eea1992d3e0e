---
namespace: nemoclaw
name: fleet
version: 0.1.0
readme: README.md
description: Run OpenClaw agents in OpenShell sandboxes, with routed inference and a strict policy, across a fleet.
authors:
  - The nemoclaw.fleet maintainers
license:
  - GPL-3.0-or-later
tags: [ai, infrastructure, linux, security, openshell, openclaw, sandbox]
dependencies: {}
# A build disregards .gitignore, so whatever may hold a site's hosts or keys is listed here as well.
build_ignore:
  - ".*"
  - "*.egg-info"
  - "*.ini"
  - "*.tar.gz"
  - "*/node_modules"
  - Makefile
  - ansible.cfg
  - backups
  - benchmarks
  - build
  - bundle
  - cli
  - collections
  - context
  - dist
  - drifted.json
  - extensions
  - fleet.html
  - group_vars
  - host_vars
  - "hosts*"
  - "inventor*"
  - key.txt
  - mirror
  - pyproject.toml
  - scripts
  - tests
  - wheels
