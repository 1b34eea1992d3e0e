---
# Ansible itself only warns, and exits 0, when a play has no hosts.
- name: Check the choice of hosts
  hosts: all:localhost # Not localhost alone, which --limit would leave out.
  gather_facts: false
  tasks:
    - name: Refuse a pattern that matches no host # noqa: run-once[task]
      run_once: true
      ansible.builtin.fail:
        msg: >-
          No host matches '{{ nemoclaw_hosts | default('all') }}'{{ ' within --limit' if ansible_limit is defined else '' }}.
          Give an inventory with -i FILE, or one host with
          -i HOST, (the comma matters), and choose among its hosts with -e nemoclaw_hosts=PATTERN.
          For this machine, run `make onboard`.
      when: >-
        query('ansible.builtin.inventory_hostnames', nemoclaw_hosts | default('all'))
        | intersect(ansible_play_hosts_all) | length == 0
