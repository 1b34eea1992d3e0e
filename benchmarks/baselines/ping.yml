---
- name: The least that any playbook pays, one module on each host
  hosts: all
  gather_facts: false
  tasks:
    - name: Ping
      ansible.builtin.ping:
