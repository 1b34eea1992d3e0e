---
preset:
  name: telegram
  description: Send and receive messages and files as a Telegram bot.

network_policies:
  telegram:
    endpoints:
      - host: api.telegram.org
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/bot*/*"}
          - allow: {method: POST, path: "/bot*/*"}
          - allow: {method: GET, path: "/file/bot*/**"}
    binaries:
      - path: /usr/local/bin/node
