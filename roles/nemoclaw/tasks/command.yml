---
# `nemoclaw_command` is a wheel on the controller, a folder of it and all that it needs, or a requirement for pip.
- name: Take the variables
  ansible.builtin.import_tasks: inputs.yml

- name: "Command: nemoclaw, for the host's users"
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_command:
    source: "{{ nemoclaw_command }}"
    python: "{{ nemoclaw_command_python | default(omit, true) }}"
    host: "{{ __openshell_inputs }}"
    proxy_credentials: "{{ openshell_proxy_credentials or '' }}"
