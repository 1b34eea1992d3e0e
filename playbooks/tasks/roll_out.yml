---
# Its plan may be an hour old. A laptop that has gone since is passed over, and is no failure.
- name: See that the host is still there
  ansible.builtin.raw: "true"
  become: false
  changed_when: false
  ignore_unreachable: true
  register: __nemoclaw_knock

- name: Note whose turn it is
  ansible.builtin.set_fact:
    __nemoclaw_progress: "{{ 'gone' if __nemoclaw_knock is unreachable else 'trying' }}"

# A failure is raised again in the report. Raised here, it could end the run before anything is reported.
- name: Change the host
  when: __nemoclaw_knock is reachable
  block:
    - name: Open the offline bundle
      ansible.builtin.include_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: open_bundle
      when: __nemoclaw_plan.spec.image.bundled

    - name: Bring the host to a running gateway
      ansible.builtin.include_role:
        name: nemoclaw.fleet.openshell
        rolespec_validate: false # The plan has checked its variables.
      vars:
        openshell_plan: "{{ __nemoclaw_plan }}"
      when: __nemoclaw_plan.host_steps | length > 0

    - name: Bring the agent to its spec
      ansible.builtin.include_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: apply

    - name: Note the success
      ansible.builtin.set_fact:
        __nemoclaw_progress: done

  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        __nemoclaw_progress: failed
