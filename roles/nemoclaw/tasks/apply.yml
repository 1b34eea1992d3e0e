---
# The host's steps can restart the gateway and its sandboxes, and a gateway that was down could not be read.
- name: Plan again after the host's steps
  ansible.builtin.include_tasks: plan.yml
  when: not ansible_check_mode and __nemoclaw_plan.host_steps | length > 0
  vars:
    __nemoclaw_scope: agent

- name: Take the planned steps
  ansible.builtin.include_tasks: steps.yml
  when: not ansible_check_mode and __nemoclaw_steps | length > 0
