---
- name: Search the traffic record
  become: true
  vars:
    ansible_become_user: root
    ansible_pipelining: true
  nemoclaw.fleet.nemoclaw_audit:
    state_dir: "{{ openshell_state_dir | default(omit) }}"
    user: "{{ openshell_user | default(omit) }}"
    workspace: "{{ nemoclaw_workspace | default(omit) }}"
    name: "{{ nemoclaw_sandbox_name | default(omit) }}"
    destination: "{{ nemoclaw_destination | default(omit, true) }}"
    verdict: "{{ nemoclaw_verdict | default(omit, true) }}"
    since: "{{ nemoclaw_since | default(omit, true) }}"
    until: "{{ nemoclaw_until | default(omit, true) }}"
    latest: "{{ nemoclaw_latest | default(omit, true) }}"
  register: __operate_result
  ignore_unreachable: true
  ignore_errors: true # The report names each failure.

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    __operate_kind: audit
    __operate_options:
      verdict: "{{ nemoclaw_verdict }}"
      destination: "{{ nemoclaw_destination }}"
