---
- name: Restore agents
  ansible.builtin.import_playbook: playbooks/restore.yml
