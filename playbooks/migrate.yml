---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Migrate
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Move the owner's OpenClaw into a sandbox
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: migrate
