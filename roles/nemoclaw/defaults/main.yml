---
# Each variable is described in meta/argument_specs.yml and docs/reference.

# Blueprint
nemoclaw_blueprint: null
nemoclaw_blueprint_digest: null
nemoclaw_blueprint_token: null
nemoclaw_blueprint_proxy: null
nemoclaw_blueprint_ca_file: null
nemoclaw_blueprint_cache: null
nemoclaw_ignore_version_bounds: false

# Inference
nemoclaw_profile: default
nemoclaw_model: null
nemoclaw_endpoint: null
nemoclaw_api_key: null
nemoclaw_revoke_key: false
nemoclaw_context_window: null
nemoclaw_inference_timeout: null
nemoclaw_inference_proxy: null
nemoclaw_no_proxy: []

# Sandbox
nemoclaw_sandbox_name: null
nemoclaw_workspace: nemoclaw
nemoclaw_image: null
nemoclaw_image_build_args: {}
nemoclaw_image_packages: []
nemoclaw_image_builder: null
nemoclaw_image_registry: null
nemoclaw_image_archives: null
nemoclaw_image_registry_credentials: null
nemoclaw_bundle: null
nemoclaw_bundle_digest: null
nemoclaw_cpu: null
nemoclaw_memory: null
nemoclaw_ca_file: "{{ openshell_ca_file | default(none) }}"
nemoclaw_openclaw_settings: {}
nemoclaw_dashboard_port: null
nemoclaw_token_generation: 1

# What the agent is given
nemoclaw_files: []
nemoclaw_skills: []
nemoclaw_host_folders: []
nemoclaw_telegram_senders: []
nemoclaw_telegram_token: null
nemoclaw_telegram_api: "https://api.telegram.org"

# Network access
nemoclaw_presets: []
nemoclaw_never_allow: []
nemoclaw_approval_lifetime: stop
nemoclaw_approval_mode: manual

# Life cycle
nemoclaw_state: running
nemoclaw_replace: never
nemoclaw_upkeep: true
nemoclaw_backup_dir: null
nemoclaw_backup_keep: 7
nemoclaw_backup_interval: "1d"
nemoclaw_audit_days: 90
nemoclaw_audit_max_mb: 500
nemoclaw_start_timeout: 180
nemoclaw_turn_timeout: 180
nemoclaw_call_timeout: 60

# The nemoclaw command, and migration
nemoclaw_command: null
nemoclaw_command_python: null
nemoclaw_migrate_from: ~/.openclaw
nemoclaw_migrate_overwrite: false
