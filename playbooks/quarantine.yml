---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Cut agents off
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Cut agents off
      ansible.builtin.import_role:
        name: nemoclaw.fleet.operate
        tasks_from: quarantine
