---
- name: Remove agents
  ansible.builtin.import_playbook: playbooks/remove.yml
