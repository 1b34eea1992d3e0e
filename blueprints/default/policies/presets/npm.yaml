---
preset:
  name: npm
  description: Install packages with npm. No publishing.

network_policies:
  # A scoped package's name holds %2f. Audits are not allowed, as they are uploads; installs work without them.
  npm_registry:
    endpoints:
      - host: registry.npmjs.org
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/local/bin/node
