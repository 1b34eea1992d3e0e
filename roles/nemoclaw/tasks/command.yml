---
- name: "Command: nemoclaw, for the host's users"
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_command:
