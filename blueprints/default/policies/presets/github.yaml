---
preset:
  name: github
  description: Clone and fetch with git, and read the API, raw files and archives. No pushes or other writes.

network_policies:
  github_git:
    endpoints:
      - host: github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/*/*/info/refs", query: {service: git-upload-pack}}
          - allow: {method: POST, path: "/*/*/git-upload-pack"}
    binaries:
      - path: /usr/bin/git

  github_api:
    endpoints:
      - host: api.github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl

  github_raw:
    endpoints:
      - host: raw.githubusercontent.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl

  github_archives:
    endpoints:
      - host: codeload.github.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl
