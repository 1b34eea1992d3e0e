---
- name: "Upkeep: the timers that work between runs"
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_system:
    host: "{{ __nemoclaw_host }}"
    spec: "{{ __nemoclaw_spec }}"
    resource: upkeep
