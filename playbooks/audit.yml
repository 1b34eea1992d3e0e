---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Search the traffic records
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Search the traffic records
      ansible.builtin.import_role:
        name: nemoclaw.fleet.operate
        tasks_from: audit
