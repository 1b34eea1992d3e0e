---
format: 1
version: 1.0.0
description: OpenClaw with routed inference, no other network access, and writes only under /sandbox and /tmp.

min_openshell_version: 0.0.111
max_openshell_version: 0.0.116
min_openclaw_version: 2026.9.6

components:
  # With no `image` here, each host builds image/Containerfile.
  sandbox:
    name: openclaw
    command: [/usr/local/bin/nemoclaw-start]
    forward_ports: [18789]

  policy:
    base: policies/openclaw-sandbox.yaml

  inference:
    # What a profile leaves out comes from nemoclaw_endpoint and nemoclaw_model.
    profiles:
      default:
        provider_type: nvidia
        endpoint: https://integrate.api.nvidia.com/v1
        model: nvidia/nemotron-3-super-120b-a12b
        credential_env: NVIDIA_API_KEY
      # An NVIDIA Cloud Partner.
      ncp:
        provider_type: nvidia
        model: nvidia/nemotron-3-super-120b-a12b
        credential_env: NCP_API_KEY
      nim-local:
        provider_type: openai
        endpoint: http://nim-service.local:8000/v1
        model: nvidia/nemotron-3-super-120b-a12b
        credential_env: NIM_API_KEY
        timeout_secs: 180
      # These two listen on the workstation's loopback, which the role relays to the sandbox.
      vllm:
        provider_type: openai
        endpoint: http://127.0.0.1:8000/v1
        model: nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-FP8
        credential_env: VLLM_API_KEY
        credential_default: unused
        timeout_secs: 180
      ollama:
        provider_type: openai
        endpoint: http://127.0.0.1:11434/v1
        model: nemotron-3-nano:30b
        credential_default: unused
        timeout_secs: 180
      # Any other server with OpenAI's chat API.
      compatible:
        provider_type: openai
        credential_env: COMPATIBLE_API_KEY
        timeout_secs: 180
      openai:
        provider_type: openai
        endpoint: https://api.openai.com/v1
        model: gpt-5.4
        credential_env: OPENAI_API_KEY
      anthropic:
        provider_type: anthropic
        endpoint: https://api.anthropic.com/v1
        model: claude-sonnet-4-6
        credential_env: ANTHROPIC_API_KEY
      gemini:
        provider_type: openai
        endpoint: https://generativelanguage.googleapis.com/v1beta/openai
        model: gemini-3.6-flash
        credential_env: GEMINI_API_KEY
      openrouter:
        provider_type: openai
        endpoint: https://openrouter.ai/api/v1
        model: nvidia/nemotron-3-super-120b-a12b
        credential_env: OPENROUTER_API_KEY

    models:
      # It does not search for tools, and without this template flag it may answer with nothing.
      nvidia/nemotron-3-super-120b-a12b:
        tool_search: false
        extra_body:
          chat_template_kwargs:
            force_nonempty_content: true
