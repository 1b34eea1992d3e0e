---
- name: Report on the fleet
  ansible.builtin.import_tasks: status.yml
