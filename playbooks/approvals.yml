---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Answer the agents' requests
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Answer the agents' requests
      ansible.builtin.import_role:
        name: nemoclaw.fleet.operate
        tasks_from: approvals
