---
# Both roles on real hosts: those of the group `workstations` in the inventory NEMOCLAW_TEST_INVENTORY.
# `make test-live` gives it a disposable one.
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${NEMOCLAW_TEST_INVENTORY}
scenario:
  name: live
  test_sequence: [converge, idempotence, verify]
