---
- name: Take the steps that the plan names
  become: true
  vars:
    ansible_become_user: "{{ __nemoclaw_host.user }}"
    # Without it, module arguments such as the key pass through a file on the host.
    ansible_pipelining: true
  module_defaults:
    group/nemoclaw.fleet.openshell:
      executable: "{{ __nemoclaw_host.cli }}"
      gateway: "{{ __nemoclaw_host.gateway }}"
      call_timeout: "{{ __nemoclaw_spec.call_timeout }}"
    nemoclaw.fleet.nemoclaw_step:
      host: "{{ __nemoclaw_host }}"
      spec: "{{ __nemoclaw_spec }}"
      facts: "{{ __nemoclaw_facts }}"
  block:
    - name: "Removal: of the agent, after a backup"
      when: "'removal' in __nemoclaw_steps"
      ansible.builtin.import_tasks: remove.yml

    - name: "Code: for upkeep, and for quick plans and steps"
      when: "'code' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_code:
        state_dir: "{{ __nemoclaw_host.state_dir }}"

    # Early, so that upkeep never undoes one of the steps below.
    - name: "Record: what is declared for the agent"
      when: "'record' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_step:
        step: record

    - name: "Quarantine: cut the agent off"
      when: "'quarantine' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_step:
        step: quarantine

    - name: "Workspace: the agent's own"
      when: "'workspace' in __nemoclaw_steps"
      nemoclaw.fleet.openshell_workspace:
        name: "{{ __nemoclaw_spec.workspace }}"

    - name: "Image: get it onto the host"
      when: "'image' in __nemoclaw_steps"
      ansible.builtin.import_tasks: image.yml

    - name: "Relay: to the model server on the host's loopback"
      when: "'relay' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_step:
        step: relay

    - name: "Revocation: of the stored keys"
      when: "'revocation' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: revocation

    - name: "Provider: the endpoint and its key"
      when: "'provider' in __nemoclaw_steps"
      nemoclaw.fleet.openshell_provider:
        workspace: "{{ __nemoclaw_spec.workspace }}"
        name: "{{ __nemoclaw_spec.provider.name }}"
        type: "{{ __nemoclaw_spec.provider.type }}"
        config: "{{ __nemoclaw_spec.provider.config }}"
        credentials: >-
          {{ {__nemoclaw_spec.provider.credential: __nemoclaw_keys[__nemoclaw_facts.key_source] | string}
             if __nemoclaw_facts.key_source else omit }}

    - name: "Route: inference to the model"
      when: "'route' in __nemoclaw_steps"
      nemoclaw.fleet.openshell_inference:
        workspace: "{{ __nemoclaw_spec.workspace }}"
        provider: "{{ __nemoclaw_spec.provider.name }}"
        model: "{{ __nemoclaw_spec.route.model }}"
        timeout: "{{ __nemoclaw_spec.route.timeout }}"
        probe: false # The agent's own turn is the better test: it calls from the sandbox.

    - name: "Volumes: for state, config and log"
      when: "'volumes' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: volumes

    - name: "Config: OpenClaw's settings"
      when: "'config' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: config

    - name: "Trust: the private certificate authorities"
      when: "'trust' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: trust

    - name: "Telegram: the bot's token"
      when: "'telegram' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_telegram:
        host: "{{ __nemoclaw_host }}"
        spec: "{{ __nemoclaw_spec }}"
        token: "{{ nemoclaw_telegram_token or omit }}"

    - name: "Sandbox: around the agent"
      when: "'sandbox' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: sandbox

    - name: "Policy: what the agent may reach"
      when: "'policy' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: policy

    - name: "Files: those declared for the agent, and its skills"
      when: "'files' in __nemoclaw_steps"
      loop: "{{ __nemoclaw_plan.copies }}"
      nemoclaw.fleet.openshell_copy:
        workspace: "{{ __nemoclaw_spec.workspace }}"
        sandbox: "{{ __nemoclaw_spec.name }}"
        src: "{{ item.src }}"
        dest: "{{ item.dest }}"
        backup: true # The agent may have edited its copy.

    - name: "Forward: the dashboard, on loopback"
      when: "'forward' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.openshell_forward:
        workspace: "{{ __nemoclaw_spec.workspace }}"
        sandbox: "{{ __nemoclaw_spec.name }}"
        port: "{{ __nemoclaw_spec.dashboard.port }}"
        target_port: "{{ __nemoclaw_spec.dashboard.target_port }}"
        user: "{{ __nemoclaw_host.user }}"
        after: "{{ __nemoclaw_host.gateway_unit }}"
        unit_dir: "{{ __nemoclaw_host.unit_dir }}"
        state: "{{ 'restarted' if __nemoclaw_facts.state == 'running' else 'stopped' }}"

    - name: "Upkeep: the timers that work between runs"
      when: "'upkeep' in __nemoclaw_steps"
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_step:
        step: upkeep

    - name: "Verify: the agent answers"
      when: "'verify' in __nemoclaw_steps"
      nemoclaw.fleet.nemoclaw_step:
        step: verify
      register: __nemoclaw_turn

    - name: "Command: nemoclaw, for the host's users"
      when: "'command' in __nemoclaw_steps"
      ansible.builtin.import_tasks: command.yml
