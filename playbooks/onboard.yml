---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

# Every host is planned first, so the canary is one that answers and has something to change.
- name: Plan
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  vars:
    ansible_pipelining: true
  tasks:
    - name: Plan each workstation
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: plan

    - name: Gather the workstations that differ
      ansible.builtin.group_by:
        key: nemoclaw_changing
      changed_when: false
      when: not ansible_check_mode and __nemoclaw_plan.steps | length > 0

- name: Roll out
  hosts: "{{ 'nemoclaw_changing' if 'nemoclaw_changing' in groups | default({}) else '!all' }}"
  gather_facts: false
  serial: "{{ nemoclaw_batches | default([1, 10, '25%']) }}"
  max_fail_percentage: "{{ nemoclaw_max_fail_percentage | default(0) }}"
  vars:
    ansible_pipelining: true
  tasks:
    - name: Bring the host to a running gateway
      ansible.builtin.include_role:
        name: nemoclaw.fleet.openshell
      vars:
        openshell_plan: "{{ __nemoclaw_plan }}"
      when: __nemoclaw_plan.host_steps | length > 0

    - name: Bring the agent to its spec
      ansible.builtin.include_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: apply

- name: Report
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Say what runs
      ansible.builtin.import_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: report
