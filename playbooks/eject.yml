---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Eject
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  serial: "{{ nemoclaw_batches | default([1, 10, '25%']) }}"
  max_fail_percentage: "{{ nemoclaw_max_fail_percentage | default(0) }}"
  vars:
    ansible_pipelining: true
  tasks:
    - name: Move the agent back to the owner's OpenClaw
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: eject
