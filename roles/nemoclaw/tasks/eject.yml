---
- name: "Eject: stop the sandbox, and put the host's OpenClaw back"
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_migration:
    step: eject
    overwrite: "{{ nemoclaw_migrate_overwrite }}"
  register: __nemoclaw_ejected

- name: Ejection
  ansible.builtin.debug:
    msg: "{{ __nemoclaw_ejected.report | combine({'for_the_inventory': {'nemoclaw_state': 'stopped'}}) }}"
