---
preset:
  name: discord
  description: Send and receive messages as a Discord bot. No server administration.

network_policies:
  discord_api:
    endpoints:
      - host: discord.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/api/**"}
          - allow: {method: POST, path: "/api/*/channels/*/{messages,typing,threads}"}
          - allow: {method: POST, path: "/api/*/channels/*/messages/*/threads"}
          - allow: {method: PATCH, path: "/api/*/channels/*/messages/*"}
          - allow: {method: DELETE, path: "/api/*/channels/*/messages/*"}
          - allow: {method: PUT, path: "/api/*/channels/*/messages/*/reactions/**"}
          - allow: {method: DELETE, path: "/api/*/channels/*/messages/*/reactions/**"}
          - allow: {method: POST, path: "/api/*/users/@me/channels"}
          - allow: {method: POST, path: "/api/*/interactions/*/*/callback"}
          - allow: {method: PATCH, path: "/api/*/webhooks/*/*/messages/*"}
          - allow: {method: PUT, path: "/api/*/applications/*/commands"}
          - allow: {method: POST, path: "/api/*/applications/*/commands"}
    binaries:
      - path: /usr/local/bin/node

  # A session resumes on a regional gateway.
  discord_gateway:
    endpoints:
      - host: "gateway*.discord.gg"
        port: 443
        protocol: websocket
        enforcement: enforce
        websocket_credential_rewrite: true
        rules:
          - allow: {method: GET, path: "/**"}
          - allow: {method: WEBSOCKET_TEXT, path: "/**"}
    binaries:
      - path: /usr/local/bin/node

  discord_attachments:
    endpoints:
      - host: cdn.discordapp.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/attachments/**"}
    binaries:
      - path: /usr/local/bin/node
