---
preset:
  name: brave
  description: Search the web with the Brave Search API.

network_policies:
  brave_search:
    endpoints:
      - host: api.search.brave.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/res/v1/**"}
    binaries:
      - path: /usr/local/bin/node
