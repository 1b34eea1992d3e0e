---
preset:
  name: jira
  description: Read, search, create, edit and comment on Jira Cloud issues. No deleting.

network_policies:
  # Anyone can open a site under this domain. Copy this file and name your own site to close that way out.
  jira_site:
    endpoints:
      - host: "*.atlassian.net"
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/rest/api/**"}
          - allow: {method: GET, path: "/rest/agile/**"}
          - allow: {method: POST, path: "/rest/api/*/search/jql"}
          - allow: {method: POST, path: "/rest/api/*/issue"}
          - allow: {method: PUT, path: "/rest/api/*/issue/*"}
          - allow: {method: POST, path: "/rest/api/*/issue/*/comment"}
          - allow: {method: POST, path: "/rest/api/*/issue/*/transitions"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl
