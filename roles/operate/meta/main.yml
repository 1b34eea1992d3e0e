---
galaxy_info:
  author: The nemoclaw.fleet maintainers
  description: Approvals, quarantine, audit and the fleet report for onboarded agents
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
allow_duplicates: true
