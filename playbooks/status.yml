---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Report on the fleet
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Report on the fleet
      ansible.builtin.import_role:
        name: nemoclaw.fleet.operate
        tasks_from: status
