---
# Ansible itself only warns, and exits 0, when a play has no hosts.
- name: Check the choice of hosts
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Refuse a pattern that matches no host
      ansible.builtin.fail:
        msg: >-
          No host matches '{{ nemoclaw_hosts | default('all') }}'. Give an inventory with -i FILE, or one host with
          -i HOST, (the comma matters), and choose among its hosts with -e nemoclaw_hosts=PATTERN.
          For this machine, run `make onboard`.
      when: query('ansible.builtin.inventory_hostnames', nemoclaw_hosts | default('all')) | length == 0
