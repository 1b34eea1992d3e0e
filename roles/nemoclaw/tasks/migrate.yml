---
- name: Move the host's OpenClaw into a sandbox
  module_defaults:
    nemoclaw.fleet.nemoclaw_migration:
      source: "{{ nemoclaw_migrate_from }}"
      overwrite: "{{ nemoclaw_migrate_overwrite }}"
  block:
    - name: "Survey: what can be carried"
      become: true
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_migration:
        step: survey
      register: __nemoclaw_survey

    - name: Go on with the host's model
      ansible.builtin.set_fact:
        nemoclaw_profile: "{{ __nemoclaw_survey.inference.profile }}"
        nemoclaw_endpoint: "{{ __nemoclaw_survey.inference.endpoint }}"
        nemoclaw_model: "{{ __nemoclaw_survey.inference.model }}"
      when: __nemoclaw_survey.inference | length > 0

    - name: Take the migration's steps
      ansible.builtin.include_tasks: migrate_steps.yml
      when: not ansible_check_mode and not __nemoclaw_survey.migrated

- name: Start the agent on its own files
  ansible.builtin.include_tasks: main.yml
  when: not ansible_check_mode

- name: Migration
  ansible.builtin.debug:
    msg: >-
      {{ (__nemoclaw_survey if ansible_check_mode or __nemoclaw_survey.migrated else __nemoclaw_carried).report
         | combine({'for_the_inventory': __nemoclaw_adopted} if __nemoclaw_adopted else {}) }}
  vars:
    __nemoclaw_adopted: >-
      {{ dict(__nemoclaw_survey.inference | map('regex_replace', '^', 'nemoclaw_')
              | zip(__nemoclaw_survey.inference.values())) }}
