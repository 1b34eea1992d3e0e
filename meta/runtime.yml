---
requires_ansible: ">=2.19.0"
action_groups:
  openshell:
    - openshell_copy
    - openshell_exec
    - openshell_forward
    - openshell_gateway
    - openshell_inference
    - openshell_info
    - openshell_policy
    - openshell_provider
    - openshell_rule
    - openshell_sandbox
    - openshell_workspace
