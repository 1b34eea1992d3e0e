---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

# One connected host for each platform of the offline site. Unless all succeed, the bundle is not sealed.
- name: Make an offline bundle
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  any_errors_fatal: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Collect and seal
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: make_bundle
