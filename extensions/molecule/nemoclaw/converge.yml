---
- name: Run an agent
  hosts: workstations
  gather_facts: false
  roles:
    - role: nemoclaw.fleet.nemoclaw
      nemoclaw_presets: [pypi]
