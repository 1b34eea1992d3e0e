---
# An image for AWX and ansible-navigator. In a clone, with ansible-builder and Podman or Docker installed:
#   ansible-galaxy collection build --force --output-path dist && ansible-builder build --tag nemoclaw-fleet
version: 3
images:
  base_image:
    name: quay.io/fedora/fedora:42
dependencies:
  python_interpreter:
    package_system: python3
    python_path: /usr/bin/python3
  ansible_core:
    package_pip: ansible-core
  ansible_runner:
    package_pip: ansible-runner
  system:
    - openssh-clients
    - sshpass
  galaxy:
    collections:
      - name: collection/nemoclaw-fleet-0.1.0.tar.gz
        type: file
additional_build_files:
  - src: dist/nemoclaw-fleet-0.1.0.tar.gz
    dest: collection
