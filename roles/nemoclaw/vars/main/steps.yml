---
__nemoclaw_steps: "{{ __nemoclaw_plan.agent_steps }}"
__nemoclaw_host: "{{ __nemoclaw_plan.host }}"
__nemoclaw_spec: "{{ __nemoclaw_plan.spec }}"
__nemoclaw_facts: "{{ __nemoclaw_plan.facts }}"
__nemoclaw_keys:
  given: "{{ nemoclaw_api_key }}"
  environment: "{{ lookup('ansible.builtin.env', __nemoclaw_spec.provider.variable) }}"
  placeholder: "{{ __nemoclaw_plan.placeholder_key }}"
