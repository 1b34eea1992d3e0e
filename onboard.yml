---
- name: Onboard workstations
  ansible.builtin.import_playbook: playbooks/onboard.yml
