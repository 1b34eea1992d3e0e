---
- name: Read the state
  become: true
  vars:
    ansible_become_user: root
    ansible_pipelining: true
  nemoclaw.fleet.nemoclaw_status:
    state_dir: "{{ openshell_state_dir | default(omit) }}"
    user: "{{ openshell_user | default(omit) }}"
    workspace: "{{ nemoclaw_workspace | default(omit) }}"
    name: "{{ nemoclaw_sandbox_name | default(omit) }}"
  register: __operate_result
  ignore_unreachable: true
  ignore_errors: true # The report names each failure.

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    __operate_kind: status
    __operate_options:
      html_file: "{{ nemoclaw_html_file }}"
      cache: "{{ nemoclaw_status_cache }}"
