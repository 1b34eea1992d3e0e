---
# The role nemoclaw alone, on a simulated host that has a gateway.
ansible:
  playbooks:
    prepare: ../openshell/converge.yml
scenario:
  name: nemoclaw
  test_sequence: [create, prepare, converge, idempotence, verify, destroy]
