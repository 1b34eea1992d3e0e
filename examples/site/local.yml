---
- name: Onboard this machine, under ansible-pull
  ansible.builtin.import_playbook: nemoclaw.fleet.pull
