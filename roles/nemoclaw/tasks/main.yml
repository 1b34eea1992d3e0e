---
- name: Plan the agent
  ansible.builtin.import_tasks: plan.yml
  vars:
    __nemoclaw_scope: agent

- name: Make the planned changes
  ansible.builtin.import_tasks: apply.yml

- name: Summary
  nemoclaw.fleet.nemoclaw_summary:
