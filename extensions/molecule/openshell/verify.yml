---
- name: Ask the host itself about its gateway
  hosts: workstations
  gather_facts: false
  become: true
  vars:
    folder: "{{ openshell_install_dir | default('/opt/nemoclaw') }}/{{ openshell_user }}"
  tasks:
    - name: The unit runs, and starts at boot
      ansible.builtin.command: # noqa: command-instead-of-module
        argv: [systemctl, show, "nemoclaw-gateway-{{ openshell_user }}.service", "--property=ActiveState,UnitFileState"]
      register: unit
      changed_when: false
      failed_when: unit.stdout_lines | sort != ['ActiveState=active', 'UnitFileState=enabled']

    - name: The owner reaches the pinned version
      become: true
      become_user: "{{ openshell_user }}"
      ansible.builtin.command:
        argv: ["{{ folder }}/bin/openshell", -g, nemoclaw-fleet, status, -o, json]
      register: status
      changed_when: false
      failed_when: (status.stdout | from_json).version | split('+') | first != openshell_version

    - name: Telemetry is off
      ansible.builtin.command:
        argv: [grep, -x, OPENSHELL_TELEMETRY_ENABLED="false", "{{ folder }}/gateway.env"]
      changed_when: false
