---
- name: Install the command
  ansible.builtin.include_tasks: command.yml
  when: nemoclaw_command is not none and nemoclaw_state != 'absent'

- name: Summary
  ansible.builtin.debug:
    msg: "{{ __nemoclaw_summary }}"
  when: not ansible_check_mode
  vars:
    __nemoclaw_summary: >-
      {{ __nemoclaw_plan.summary | combine({'reply': __nemoclaw_turn.reply} if 'verify' in __nemoclaw_steps else {}) }}

- name: Refuse a change that needs a new sandbox
  ansible.builtin.fail:
    msg: "{{ __nemoclaw_facts.refusal }}"
  when: __nemoclaw_facts.refusal | default(none) is not none
