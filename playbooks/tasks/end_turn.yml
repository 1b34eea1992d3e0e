---
- name: Fail a host that failed its turn
  ansible.builtin.fail:
    msg: "{{ ansible_failed_task.name }} failed. {{ ansible_failed_result.msg | default('') }}"
  when: __nemoclaw_progress | default(none) == 'failed'

- name: Fail a host that had gone
  ansible.builtin.fail:
    msg: This host stopped answering before its turn, and is as it was. Run again when it is back.
  when: __nemoclaw_progress | default(none) == 'gone'

- name: Fail a host that was held back
  ansible.builtin.fail:
    msg: >-
      Held back, and as it was, because the rollout failed on
      {{ __nemoclaw_sum.ansible_stats.data.nemoclaw.failed | join(', ') }}. Fix that, or leave it out with --limit.
  when: __nemoclaw_progress | default(none) is none and __nemoclaw_plan.steps | length > 0

# A playbook may import this one again, for a second owner or agent.
- name: Forget the turn
  ansible.builtin.set_fact:
    __nemoclaw_progress: null
