---
openshell_grant_docker: true

# A model on the host itself, which must not be sent the vendor's key.
nemoclaw_profile: vllm
nemoclaw_api_key: null
nemoclaw_presets: [huggingface, pypi]
