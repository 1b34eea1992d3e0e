---
- name: Plan
  become: true
  vars:
    ansible_become_user: root
    ansible_pipelining: true
  nemoclaw.fleet.nemoclaw_plan:
    scope: "{{ __nemoclaw_scope | default('workstation') }}"
  register: __nemoclaw_plan
