---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Build and share the image
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  vars:
    ansible_pipelining: true
    __nemoclaw_builders: >-
      {{ ansible_play_hosts_all if nemoclaw_hosts is defined or ansible_play_hosts_all | length == 1
         else groups.all | map('extract', hostvars) | map(attribute='nemoclaw_image_builder', default='')
         | select('in', ansible_play_hosts_all) | unique }}
  tasks:
    - name: Choose the builders # noqa: run-once[task]
      ansible.builtin.set_fact:
        __nemoclaw_building: "{{ __nemoclaw_builders }}"
      run_once: true

    - name: Refuse to guess a builder # noqa: run-once[task]
      ansible.builtin.fail:
        msg: None of these hosts is a builder. Set nemoclaw_image_builder, or name one with -e nemoclaw_hosts=HOST.
      when: __nemoclaw_building | length == 0
      run_once: true

    - name: Build on each builder
      ansible.builtin.include_role:
        name: nemoclaw.fleet.nemoclaw
        tasks_from: publish_image
      when: inventory_hostname in __nemoclaw_building
