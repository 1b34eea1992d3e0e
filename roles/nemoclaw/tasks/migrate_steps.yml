---
- name: Take OpenShell from the offline bundle
  when: nemoclaw_bundle | default('', true) | length > 0
  block:
    - name: Plan the host
      become: true
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_plan:
        scope: host
      register: __nemoclaw_plan

    - name: Open the bundle
      ansible.builtin.include_tasks: open_bundle.yml

- name: Bring the host to a running gateway
  ansible.builtin.include_role:
    name: nemoclaw.fleet.openshell
    rolespec_validate: false # Its plan checks its variables.

- name: "Keys: to the gateway"
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_migration:
    step: keys
    survey: "{{ __nemoclaw_survey }}"

- name: Change over
  block:
    # Before the sandbox, whose dashboard takes the port of the host's gateway.
    - name: "Snapshot: of the host's OpenClaw, stopped"
      become: true
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_migration:
        step: park
        survey: "{{ __nemoclaw_survey }}"

    - name: Onboard the agent
      ansible.builtin.include_tasks: main.yml

    - name: "Carry: conversations, workspace and skills"
      become: true
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_migration:
        step: carry
      register: __nemoclaw_carried

  rescue:
    - name: Say how to go on
      ansible.builtin.fail:
        msg: >-
          {{ ansible_failed_result.msg | default('') }}
          The host's OpenClaw is stopped, and its files are untouched. Migrate again to finish, or eject to go back.
