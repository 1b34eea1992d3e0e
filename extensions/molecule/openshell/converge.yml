---
- name: Run a gateway
  hosts: workstations
  gather_facts: false
  roles:
    - nemoclaw.fleet.openshell
