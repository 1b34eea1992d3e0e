---
- name: "Image: build it, and push or archive it"
  become: true
  vars:
    ansible_become_user: root
  nemoclaw.fleet.nemoclaw_image:
    purpose: publish
  register: __nemoclaw_published

- name: Say where the image is
  ansible.builtin.debug:
    msg: "{{ __nemoclaw_published.shared }}"
  when: not ansible_check_mode

- name: Hand that to AWX
  ansible.builtin.set_stats:
    data:
      nemoclaw_images: "{{ {inventory_hostname: __nemoclaw_published.shared} }}"
  when: not ansible_check_mode
