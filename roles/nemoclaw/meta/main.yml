---
galaxy_info:
  author: The nemoclaw.fleet maintainers
  description: Run OpenClaw in an OpenShell sandbox, from a verified blueprint
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
allow_duplicates: true
