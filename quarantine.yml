---
- name: Cut agents off
  ansible.builtin.import_playbook: playbooks/quarantine.yml
