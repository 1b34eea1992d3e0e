---
# Importing this entry point lends both roles' variables to the importing play, and calls no host.
- name: Take the host's variables
  ansible.builtin.import_role:
    name: nemoclaw.fleet.openshell
    tasks_from: inputs
