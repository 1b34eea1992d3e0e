---
- name: "{{ 'Cut the agents off' if nemoclaw_lift is none else 'Lift the quarantine' }}"
  become: true
  vars:
    ansible_become_user: root
    ansible_pipelining: true
  nemoclaw.fleet.nemoclaw_quarantine:
    state_dir: "{{ openshell_state_dir | default(omit) }}"
    user: "{{ openshell_user | default(omit) }}"
    workspace: "{{ nemoclaw_workspace | default(omit) }}"
    name: "{{ nemoclaw_sandbox_name | default(omit) }}"
    reason: "{{ nemoclaw_reason | default(omit, true) }}"
    lift: "{{ omit if nemoclaw_lift is none else nemoclaw_lift }}"
  register: __operate_result
  ignore_unreachable: true
  ignore_errors: true # The report names each failure.

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    __operate_kind: quarantine
    __operate_options:
      lift: "{{ nemoclaw_lift }}"
