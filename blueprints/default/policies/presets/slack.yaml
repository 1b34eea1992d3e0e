---
preset:
  name: slack
  description: Send and receive messages as a Slack app in Socket Mode. No administration and no file uploads.

network_policies:
  slack_api:
    endpoints:
      - host: slack.com
        port: 443
        protocol: rest
        enforcement: enforce
        request_body_credential_rewrite: true
        rules:
          - allow: {method: POST, path: "/api/{auth.test,apps.connections.open,bots.info,team.info,files.info,emoji.list}"}
          - allow: {method: POST, path: "/api/{chat,reactions,pins,assistant}.*"}
          - allow: {method: POST, path: "/api/conversations.{history,info,list,members,open,replies}"}
          - allow: {method: POST, path: "/api/users.{info,list,conversations}"}
    binaries:
      - path: /usr/local/bin/node

  slack_socket:
    endpoints:
      - host: "wss-*.slack.com"
        port: 443
        protocol: websocket
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
          - allow: {method: WEBSOCKET_TEXT, path: "/**"}
    binaries:
      - path: /usr/local/bin/node

  slack_files:
    endpoints:
      - host: files.slack.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/files-pri/**"}
    binaries:
      - path: /usr/local/bin/node
