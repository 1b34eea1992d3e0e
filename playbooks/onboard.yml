---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

# Every host is planned first, so the canary is one that answers and has something to change.
- name: Plan
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Plan
      ansible.builtin.import_tasks: ../roles/nemoclaw/tasks/plan.yml

    - name: Check that a removal from every host is meant
      ansible.builtin.import_tasks: tasks/require_choice.yml
      vars:
        __nemoclaw_deed: remove
      when:
        - __nemoclaw_plan.spec.state == 'absent' and not ansible_check_mode
        - lookup('nemoclaw.fleet.removes_every_agent', *ansible_play_hosts_all)

    - name: Open the rollout # noqa: run-once[task]
      ansible.builtin.set_fact:
        __nemoclaw_progress: null # A playbook may import this one again, for a second owner or agent.
      run_once: true

    # A play's `hosts` can read these from the controller without loading every host's variables.
    - name: List the workstations that differ # noqa: run-once[task]
      ansible.builtin.set_fact:
        __nemoclaw_changing: >-
          {{ [] if ansible_check_mode else lookup('nemoclaw.fleet.rollout', *ansible_play_hosts).waiting }}
      delegate_to: "{{ hostvars.localhost.inventory_hostname }}" # An inventory may call it 127.0.0.1.
      delegate_facts: true
      run_once: true

- name: Canary
  hosts: "{{ (__nemoclaw_rollout.waiting if __nemoclaw_canaries > 0 else []) or '!all' }}"
  gather_facts: false
  serial: 1
  vars:
    ansible_pipelining: true
  vars_files:
    - vars/roll_out.yml
  tasks:
    - name: Take the canary's turn
      ansible.builtin.include_tasks: tasks/roll_out.yml

    - name: Go on once the canaries have shown how it goes
      ansible.builtin.meta: end_play
      when: __nemoclaw_rollout.failed | length > 0 or __nemoclaw_rollout.tried | length >= __nemoclaw_canaries

- name: Roll out
  hosts: "{{ ([] if __nemoclaw_rollout.failed else __nemoclaw_rollout.waiting) or '!all' }}"
  gather_facts: false
  serial: "{{ __nemoclaw_batches }}"
  vars:
    ansible_pipelining: true
  vars_files:
    - vars/roll_out.yml
  tasks:
    - name: Take the batch's turn
      ansible.builtin.include_tasks: tasks/roll_out.yml

    - name: Stop if too many have failed
      ansible.builtin.meta: end_play
      when: >-
        __nemoclaw_rollout.failed | length * 100
        > __nemoclaw_rollout.tried | length * nemoclaw_max_fail_percentage | default(0) | float

- name: Report
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Sum up # noqa: run-once[task]
      nemoclaw.fleet.nemoclaw_outcome:
      run_once: true
      register: __nemoclaw_sum

    - name: Summary
      nemoclaw.fleet.nemoclaw_summary:
        rollout: "{{ __nemoclaw_sum.ansible_stats.data.nemoclaw }}"
