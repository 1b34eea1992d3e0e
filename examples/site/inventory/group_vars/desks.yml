---
# These owners have no sudo, and Docker would make them root.
openshell_runtime: podman
nemoclaw_presets: [github, npm]
