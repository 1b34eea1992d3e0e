---
preset:
  name: clawhub
  description: Find and install skills from ClawHub. No publishing.

network_policies:
  clawhub:
    endpoints:
      - host: clawhub.ai
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        rules:
          - allow: {method: GET, path: "/api/**"}
          - allow: {method: GET, path: "/.well-known/**"}
    binaries:
      - path: /usr/local/bin/node
