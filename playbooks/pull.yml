---
# For ansible-pull, where each machine is its own controller.
- name: Do without a builder
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Refuse to act as several hosts # noqa: run-once[task]
      ansible.builtin.fail:
        msg: >-
          This playbook is for one machine, and was given {{ ansible_play_hosts_all | join(', ') }}.
          Name its host with --limit, or run nemoclaw.fleet.onboard.
      when: ansible_play_hosts_all | length > 1
      run_once: true

    - name: Build here, unless nemoclaw_image names a ready image
      ansible.builtin.set_fact:
        nemoclaw_image_builder: null
        __nemoclaw_alone: true

- name: Onboard this machine
  ansible.builtin.import_playbook: onboard.yml
