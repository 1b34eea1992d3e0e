---
__nemoclaw_canaries: "{{ nemoclaw_canaries | default(1) | int }}"
__nemoclaw_tried: "{{ groups.nemoclaw_tried | default([]) }}"
__nemoclaw_failed: "{{ groups.nemoclaw_failed | default([]) }}"

# The hosts that differ and have not had their turn, in the order given. Builders lead, since the rest need them.
__nemoclaw_waiting: >-
  {{ query('ansible.builtin.inventory_hostnames', nemoclaw_hosts | default('all'))
     | select('in', groups.nemoclaw_changing)
     | reject('in', __nemoclaw_tried + groups.nemoclaw_gone | default([])) }}
__nemoclaw_builders: >-
  {{ __nemoclaw_waiting | map('extract', hostvars) | map(attribute='nemoclaw_image_builder', default='')
     | unique | select('in', __nemoclaw_waiting) }}
__nemoclaw_queue: >-
  {{ (__nemoclaw_builders + __nemoclaw_waiting) | unique(case_sensitive=true)
     if 'nemoclaw_changing' in groups | default({}) else [] }}
