---
__nemoclaw_canaries: "{{ nemoclaw_canaries | default(1) | int }}"
__nemoclaw_rollout: >-
  {{ lookup('nemoclaw.fleet.rollout', *query('ansible.builtin.inventory_hostnames', nemoclaw_hosts | default('all')))
     if 'nemoclaw_changing' in groups | default({}) else {'waiting': [], 'failed': []} }}
