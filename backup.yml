---
- name: Back agents up
  ansible.builtin.import_playbook: playbooks/backup.yml
