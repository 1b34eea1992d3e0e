---
- name: Plan the agent
  ansible.builtin.import_tasks: plan.yml
  vars:
    __nemoclaw_with_host: false

- name: Make the planned changes
  ansible.builtin.import_tasks: apply.yml

- name: Report
  ansible.builtin.import_tasks: report.yml
