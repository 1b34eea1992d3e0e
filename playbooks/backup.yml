---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Back agents up
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: "Backup: of each agent's files"
      become: true
      vars:
        ansible_become_user: root
        ansible_pipelining: true
      nemoclaw.fleet.nemoclaw_backup:
        state_dir: "{{ openshell_state_dir | default(omit) }}"
        user: "{{ openshell_user | default(omit) }}"
        workspace: "{{ nemoclaw_workspace | default(omit) }}"
        name: "{{ nemoclaw_sandbox_name | default(omit) }}"
        backup_dir: "{{ nemoclaw_backup_dir | default(omit) }}"
        dest: "{{ nemoclaw_backup_dest | default(omit) }}"
        list_only: "{{ nemoclaw_backup_list | default(omit) }}"
      register: __nemoclaw_result

    - name: Say where the backups are
      ansible.builtin.debug:
        msg: "{{ __nemoclaw_result.agents }}"
