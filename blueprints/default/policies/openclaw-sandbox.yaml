---
# What every agent gets. There is no network rule: the model is reached at inference.local, which
# OpenShell serves itself. Presets add the rest.
version: 1

filesystem_policy:
  include_workdir: true
  read_only:
    - /usr
    - /lib
    - /etc
    - /proc
    - /var/log
    - /dev/urandom
  read_write:
    - /sandbox
    - /tmp
    - /dev/null
    - /dev/pts

# A kernel that cannot apply these limits must not run the agent.
landlock:
  compatibility: hard_requirement

process:
  run_as_user: sandbox
  run_as_group: sandbox

network_policies: {}
