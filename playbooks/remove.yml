---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Remove agents
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check that the hosts were chosen
      ansible.builtin.import_tasks: tasks/require_choice.yml
      vars:
        __nemoclaw_deed: remove

    - name: "Removal: of each agent, after a backup"
      become: true
      vars:
        ansible_become_user: root
        ansible_pipelining: true
      nemoclaw.fleet.nemoclaw_removal:
        state_dir: "{{ openshell_state_dir | default(omit) }}"
        user: "{{ openshell_user | default(omit) }}"
        workspace: "{{ nemoclaw_workspace | default(omit) }}"
        name: "{{ nemoclaw_sandbox_name | default(omit) }}"
        backup_dir: "{{ nemoclaw_backup_dir | default(omit) }}"
      register: __nemoclaw_result

    - name: Say what is left
      ansible.builtin.debug:
        msg: "{{ __nemoclaw_result.agents or 'No onboarded agent matches on this host.' }}"
