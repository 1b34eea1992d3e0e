---
- name: Take the host's variables
  ansible.builtin.import_role:
    name: nemoclaw.fleet.openshell
    tasks_from: inputs

- name: Verify the bundle
  nemoclaw.fleet.nemoclaw_bundle:
    state: verified
    inputs: "{{ __nemoclaw_inputs }}"
    plan: "{{ __nemoclaw_plan }}"
  register: __nemoclaw_opened

- name: Take OpenShell and the runtime's packages from it # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    openshell_mirror: "{{ __nemoclaw_opened.folder }}"
