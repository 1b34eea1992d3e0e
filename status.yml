---
- name: Report on the fleet
  ansible.builtin.import_playbook: playbooks/status.yml
