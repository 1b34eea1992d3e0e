---
ansible_user: admin

# Changing the blueprint then takes a reviewed change here, and upgrading the collection does not.
nemoclaw_blueprint: "{{ inventory_dir }}/../nemoclaw-blueprint-1.0.0.tar.gz"
nemoclaw_blueprint_digest: sha256:72dfddeb354c892199fa2b74576a389b7c0eac04e7cb376898c2777e8f5c1306

# From vault.yml, beside this file.
nemoclaw_api_key: "{{ vault_nemoclaw_api_key }}"

# The builder's root, and with Podman its owner, decides what every agent runs. Name a host that no user can change.
nemoclaw_image_builder: build-01
nemoclaw_never_allow: [payroll.example.com, "**.payroll.example.com"]
