---
- name: "Removal: of the agent, after a backup"
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_removal:
    state_dir: "{{ __nemoclaw_host.state_dir }}"
    user: "{{ __nemoclaw_host.user }}"
    workspace: "{{ __nemoclaw_spec.workspace }}"
    name: "{{ __nemoclaw_spec.name }}"
    backup_dir: "{{ __nemoclaw_spec.backup.dir or omit }}"
  register: __nemoclaw_removal

- name: Say what is left
  ansible.builtin.debug:
    msg: "{{ __nemoclaw_removal.agents }}"
