---
# onboard.yml imports this file alone, which saves loading the role again. So it uses none of the role's variables.
- name: Install the command
  ansible.builtin.include_role:
    name: nemoclaw.fleet.nemoclaw
    tasks_from: command
  when: nemoclaw_command | default(none) is not none and __nemoclaw_plan.facts.state != 'absent'

- name: Summary
  ansible.builtin.debug:
    msg: >-
      {{ __nemoclaw_plan.summary
         | combine({'reply': __nemoclaw_turn.reply} if 'verify' in __nemoclaw_plan.agent_steps else {}) }}
  when: not ansible_check_mode

- name: Refuse a change that needs a new sandbox
  ansible.builtin.fail:
    msg: "{{ __nemoclaw_plan.facts.refusal }}"
  when: __nemoclaw_plan.facts.refusal | default(none) is not none
