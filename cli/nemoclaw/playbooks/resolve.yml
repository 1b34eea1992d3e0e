---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: nemoclaw.fleet.require_hosts

- name: Resolve the variables, without calling any host
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Verify and resolve the blueprint
      nemoclaw_resolve:
