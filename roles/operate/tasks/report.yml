---
# The play has no batches, so run_once means once.
- name: Report # noqa: run-once[task]
  nemoclaw.fleet.nemoclaw_report:
    kind: "{{ __operate_kind }}"
    result: __operate_result
    options: >-
      {{ __operate_options | combine({'format': nemoclaw_format, 'query': nemoclaw_query,
                                      'json_file': nemoclaw_json_file}) }}
  run_once: true
  register: __operate_report

- name: Hand the report to the caller # noqa: run-once[task]
  ansible.builtin.set_stats:
    data: "{{ {'nemoclaw_' ~ __operate_kind: __operate_report.report} }}"
    aggregate: false
  run_once: true

- name: Fail where the job is not done
  ansible.builtin.fail:
    msg: "{{ __operate_report.failures[inventory_hostname] }}"
  when: inventory_hostname in __operate_report.failures
