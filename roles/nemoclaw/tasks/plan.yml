---
- name: Take the host's variables
  ansible.builtin.import_role:
    name: nemoclaw.fleet.openshell
    tasks_from: inputs

- name: Plan
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_plan:
    host: "{{ __openshell_inputs }}"
    agent: "{{ __nemoclaw_inputs }}"
    with_host: "{{ __nemoclaw_with_host | default(true) }}"
  register: __nemoclaw_plan
