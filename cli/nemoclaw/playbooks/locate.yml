---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: nemoclaw.fleet.require_hosts

- name: Find the agents
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Read the host's records
      become: true
      vars:
        ansible_become_user: root
      nemoclaw_locate:
        state_dir: "{{ openshell_state_dir | default(__nemoclaw_state_dir) }}"
        user: "{{ openshell_user | default(none) }}"
        workspace: "{{ nemoclaw_workspace | default(none) }}"
        name: "{{ nemoclaw_sandbox_name | default(none) }}"
        presets: "{{ nemoclaw_presets | default([]) }}"
