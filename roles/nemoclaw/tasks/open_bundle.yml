---
- name: Verify the bundle
  nemoclaw.fleet.nemoclaw_bundle:
    state: verified
    plan: "{{ __nemoclaw_plan }}"
  register: __nemoclaw_opened

- name: Take OpenShell and the runtime's packages from it # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    openshell_mirror: "{{ __nemoclaw_opened.folder }}"
