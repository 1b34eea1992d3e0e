---
# Each variable is described in meta/argument_specs.yml and docs/reference.

# Every report
nemoclaw_format: table
nemoclaw_query: null
nemoclaw_json_file: null

# Approvals
nemoclaw_approve: []
nemoclaw_reject: []
nemoclaw_revoke: []
nemoclaw_export: []
nemoclaw_export_file: null
nemoclaw_program: null
nemoclaw_reason: null

# Quarantine
nemoclaw_lift: null

# Audit
nemoclaw_destination: null
nemoclaw_verdict: null
nemoclaw_since: null
nemoclaw_until: null
nemoclaw_latest: 20

# Status
nemoclaw_html_file: null
nemoclaw_status_cache: ~/.cache/nemoclaw/status
