---
- name: List and decide the requests
  become: true
  vars:
    ansible_become_user: root
    ansible_pipelining: true
  nemoclaw.fleet.nemoclaw_approvals:
    state_dir: "{{ openshell_state_dir | default(omit) }}"
    user: "{{ openshell_user | default(omit) }}"
    workspace: "{{ nemoclaw_workspace | default(omit) }}"
    name: "{{ nemoclaw_sandbox_name | default(omit) }}"
    approve: "{{ nemoclaw_approve | default(omit, true) }}"
    reject: "{{ nemoclaw_reject | default(omit, true) }}"
    revoke: "{{ nemoclaw_revoke | default(omit, true) }}"
    export: "{{ nemoclaw_export | default(omit, true) }}"
    program: "{{ nemoclaw_program | default(omit, true) }}"
    reason: "{{ nemoclaw_reason | default(omit, true) }}"
  register: __operate_result
  ignore_unreachable: true
  ignore_errors: true # The report names each failure.

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    __operate_kind: approvals
    __operate_options:
      approve: "{{ nemoclaw_approve }}"
      reject: "{{ nemoclaw_reject }}"
      revoke: "{{ nemoclaw_revoke }}"
      export: "{{ nemoclaw_export }}"
      export_file: "{{ nemoclaw_export_file }}"
