---
- name: Ask the host itself about its agent
  hosts: workstations
  gather_facts: false
  become: true
  become_user: "{{ openshell_user }}"
  vars:
    cli: "{{ openshell_install_dir | default('/opt/nemoclaw') }}/{{ openshell_user }}/bin/openshell"
    openshell: "{{ cli | quote }} -g nemoclaw-fleet --workspace nemoclaw"
  tasks:
    - name: The agent answers
      ansible.builtin.command: >-
        {{ openshell }} sandbox exec -n openclaw --no-tty --
        openclaw agent --agent main --session-key molecule --message=Hello --json
      args:
        stdin: ""
      register: turn
      changed_when: false
      failed_when: (turn.stdout | from_json).result.payloads[0].text | length == 0

    - name: The live policy requires Landlock, and opens the preset's hosts and no others
      ansible.builtin.command: "{{ openshell }} policy get openclaw --base -o json"
      register: live
      changed_when: false
      vars:
        policy: "{{ (live.stdout | from_json).policy }}"
        reached: "{{ policy.network_policies.values() | map(attribute='endpoints') | flatten | map(attribute='host') }}"
      failed_when: >-
        policy.landlock.compatibility != 'hard_requirement'
        or reached | unique | sort != ['files.pythonhosted.org', 'pypi.org']

    - name: The dashboard is on loopback
      ansible.builtin.uri:
        url: http://127.0.0.1:{{ nemoclaw_dashboard_port | default(18789) }}/readyz
        use_proxy: false
