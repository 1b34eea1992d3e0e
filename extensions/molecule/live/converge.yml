---
- name: The role openshell
  ansible.builtin.import_playbook: ../openshell/converge.yml

- name: The role nemoclaw
  ansible.builtin.import_playbook: ../nemoclaw/converge.yml
