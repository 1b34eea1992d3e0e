---
- name: The role openshell
  ansible.builtin.import_playbook: ../openshell/verify.yml

- name: The role nemoclaw
  ansible.builtin.import_playbook: ../nemoclaw/verify.yml
