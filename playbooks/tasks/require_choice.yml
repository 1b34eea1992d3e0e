---
# A forgotten argument must not reach every agent in the fleet.
- name: Refuse to take the whole inventory unasked # noqa: run-once[task]
  run_once: true
  ansible.builtin.fail:
    msg: >-
      This would {{ __nemoclaw_deed }} the agents of all {{ ansible_play_hosts_all | length }} hosts, so nothing was
      done. Choose among them with -e nemoclaw_hosts=PATTERN or --limit. If you mean all, say -e nemoclaw_hosts=all.
  when:
    - ansible_play_hosts_all | length > 1
    - ansible_limit | default('') | trim == ''
    # A play's `hosts` cannot see a pattern that is set in the inventory.
    - >-
      ansible_play_hosts_all
      | difference(query('ansible.builtin.inventory_hostnames', nemoclaw_hosts | default('!all'))) | length > 0
