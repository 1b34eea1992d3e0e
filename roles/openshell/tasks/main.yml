---
- name: Plan the host
  nemoclaw.fleet.nemoclaw_plan:
    scope: host
  become: true
  register: __openshell_own_plan
  when: openshell_plan is not defined

- name: Make the host's steps
  ansible.builtin.include_tasks: steps.yml
  when: __openshell_steps | length > 0 and not ansible_check_mode
