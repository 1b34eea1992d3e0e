---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Eject
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Move the agent back to the owner's OpenClaw
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: eject
