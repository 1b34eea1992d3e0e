---
- name: "Image: build or pull it"
  nemoclaw.fleet.nemoclaw_image:
    host: "{{ __nemoclaw_host }}"
    spec: "{{ __nemoclaw_spec }}"
    inputs: "{{ __nemoclaw_inputs }}"
