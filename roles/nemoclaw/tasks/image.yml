---
- name: "Image: build it on the builder"
  when:
    - nemoclaw_image_builder | default(inventory_hostname, true) != inventory_hostname
    - __nemoclaw_spec.image.inputs is not none
    - not __nemoclaw_spec.image.bundled
  delegate_to: "{{ nemoclaw_image_builder | default(inventory_hostname, true) }}"
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_image:
    purpose: supply
    architecture: "{{ __nemoclaw_host.platform.rpartition('-')[2] }}"

- name: "Image: build, load or pull it"
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_image:
    architecture: "{{ __nemoclaw_host.platform.rpartition('-')[2] }}"
