---
preset:
  name: openclaw-docs
  description: Read OpenClaw's documentation.

network_policies:
  openclaw_docs:
    endpoints:
      - host: docs.openclaw.ai
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/local/bin/node
