---
- name: Search the traffic records
  ansible.builtin.import_playbook: playbooks/audit.yml
