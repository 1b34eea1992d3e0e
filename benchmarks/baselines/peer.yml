---
# As much of the job as the collection aknochow.openshell can do: no installation, route, policy or forward.
- name: Onboard with aknochow.openshell
  hosts: all
  gather_facts: false
  environment:
    PYTHONPATH: /opt/peer-sdk
  vars:
    keys: /home/{{ ansible_user }}/.config/openshell/gateways/nemoclaw-fleet/mtls
    login: &login
      gateway: https://127.0.0.1:17670
      tls_ca: "{{ keys }}/ca.crt"
      tls_cert: "{{ keys }}/tls.crt"
      tls_key: "{{ keys }}/tls.key"
  tasks:
    - name: Reach the gateway
      aknochow.openshell.gateway_info: *login

    - name: Store the provider
      aknochow.openshell.provider:
        <<: *login
        name: peer
        type: openai
        credentials:
          OPENAI_API_KEY: "{{ nemoclaw_api_key }}"
        config:
          OPENAI_BASE_URL: "{{ nemoclaw_endpoint }}"

    - name: Run the sandbox
      aknochow.openshell.sandbox:
        <<: *login
        name: peer
        image: "{{ nemoclaw_image }}"

    - name: Probe it
      aknochow.openshell.sandbox_exec:
        <<: *login
        sandbox: peer
        command: [curl, -sf, "http://127.0.0.1:18789/health"]
