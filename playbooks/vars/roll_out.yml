---
__nemoclaw_canaries: "{{ nemoclaw_canaries | default(1) | int }}"
# `-e nemoclaw_batches=[5,20%]` arrives as text.
__nemoclaw_batches: "{{ nemoclaw_batches | default([10, '25%']) | string | regex_findall('[0-9]+%?') }}"
__nemoclaw_rollout: "{{ lookup('nemoclaw.fleet.rollout', *hostvars.localhost.__nemoclaw_changing | default([])) }}"
