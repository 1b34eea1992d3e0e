---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: End the simulated workstation's processes and delete it
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.simulated, down, "{{ molecule_ephemeral_directory }}/fleet"]
        chdir: "{{ playbook_dir }}/../../.."
        removes: "{{ molecule_ephemeral_directory }}/fleet"
