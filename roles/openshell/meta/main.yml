---
galaxy_info:
  author: The nemoclaw.fleet maintainers
  description: Take a host to a running OpenShell gateway.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  platforms:
    - name: Debian
    - name: Ubuntu
    - name: Fedora
dependencies: []
