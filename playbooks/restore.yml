---
- name: Check the choice of hosts
  ansible.builtin.import_playbook: require_hosts.yml

- name: Restore agents
  hosts: "{{ nemoclaw_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check that the hosts were chosen
      ansible.builtin.import_tasks: tasks/require_choice.yml
      vars:
        __nemoclaw_deed: restore

    - name: "Restore: the backup's files"
      become: true
      vars:
        ansible_become_user: root
        ansible_pipelining: true
      nemoclaw.fleet.nemoclaw_restore:
        state_dir: "{{ openshell_state_dir | default(omit) }}"
        user: "{{ openshell_user | default(omit) }}"
        workspace: "{{ nemoclaw_workspace | default(omit) }}"
        name: "{{ nemoclaw_sandbox_name | default(omit) }}"
        backup_dir: "{{ nemoclaw_backup_dir | default(omit) }}"
        backup: "{{ nemoclaw_restore | default(omit) }}"
        src: "{{ nemoclaw_restore_file | default(omit) }}"
      register: __nemoclaw_result

    - name: Say what was restored
      ansible.builtin.debug:
        msg: "{{ __nemoclaw_result.agents }}"
