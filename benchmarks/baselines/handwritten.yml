---
# The job without the collection, done with care: one read per resource, and a write only where it differs.
# The tasks are fixed, so that ratios compare from one release to the next. A converged host runs 13 and skips 4.
- name: Onboard by hand
  hosts: all
  gather_facts: false
  environment:
    NO_GRAPHICS: "1"
    OPENSHELL_WORKSPACE: "{{ workspace }}"
  tasks:
    - name: Gather a few facts
      ansible.builtin.setup:
        gather_subset: [min]

    - name: Install the packages
      become: true
      ansible.builtin.apt:
        name: [docker.io, openssh-client]

    - name: Read the CLI's version
      ansible.builtin.command: openshell --version
      changed_when: false

    - name: Turn telemetry off
      ansible.builtin.copy:
        content: "OPENSHELL_TELEMETRY_ENABLED=false\n"
        dest: ~/.config/openshell/gateway.env
        mode: "0600"

    - name: Run the gateway
      become: true
      ansible.builtin.systemd_service:
        name: "{{ gateway_unit }}"
        state: started
        enabled: true

    - name: Reach the gateway
      ansible.builtin.command: openshell status -o json
      changed_when: false

    - name: Read the providers
      ansible.builtin.command: openshell provider list -o json
      changed_when: false
      register: providers

    - name: Create the provider
      when: provider not in providers.stdout | from_json | map(attribute='name')
      ansible.builtin.command: >-
        openshell provider create --name {{ provider }} --type openai
        --credential OPENAI_API_KEY --config OPENAI_BASE_URL={{ nemoclaw_endpoint }}
      environment:
        OPENAI_API_KEY: "{{ nemoclaw_api_key }}"
      changed_when: true

    - name: Read the route
      ansible.builtin.command: openshell inference get
      changed_when: false
      register: route

    - name: Set the route
      when: nemoclaw_model not in route.stdout
      ansible.builtin.command: openshell inference set --provider {{ provider }} --model {{ nemoclaw_model }}
      changed_when: true

    - name: Find the image
      ansible.builtin.command: docker image inspect {{ nemoclaw_image }}
      changed_when: false

    - name: Send the policy
      ansible.builtin.copy:
        src: "{{ policy_file }}"
        dest: ~/policy.yaml
        mode: "0600"

    - name: Read the sandboxes
      ansible.builtin.command: openshell sandbox list -o json
      changed_when: false
      register: sandboxes

    - name: Create the sandbox
      when: sandbox not in sandboxes.stdout | from_json | map(attribute='name')
      ansible.builtin.command: >-
        openshell sandbox create --name {{ sandbox }} --from {{ nemoclaw_image }} --policy policy.yaml
        --no-auto-providers --detach --no-tty -- /usr/local/bin/nemoclaw-start
      changed_when: true

    - name: Read the policy
      ansible.builtin.command: openshell policy get {{ sandbox }} --base -o json
      changed_when: false
      register: live

    - name: Set the policy
      when: (live.stdout | from_json).policy != lookup('ansible.builtin.file', policy_file) | from_yaml
      ansible.builtin.command: openshell policy set {{ sandbox }} --policy policy.yaml --wait
      changed_when: true

    - name: Wait for the agent
      ansible.builtin.command:
        cmd: >-
          openshell sandbox exec -n {{ sandbox }} --no-tty --
          curl -sf --retry 60 --retry-delay 1 --retry-all-errors http://127.0.0.1:18789/readyz
        stdin: ""
      changed_when: false
