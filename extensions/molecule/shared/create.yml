---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Lay out a new simulated workstation
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.simulated, "{{ item }}", "{{ molecule_ephemeral_directory }}/fleet"]
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
      loop: [down, up]
