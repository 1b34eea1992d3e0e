---
preset:
  name: outlook
  description: Read one user's mail and calendar, and draft and send mail, through Microsoft Graph. No deleting.

network_policies:
  outlook_sign_in:
    endpoints:
      - host: login.microsoftonline.com
        port: 443
        protocol: rest
        enforcement: enforce
        request_body_credential_rewrite: true
        rules:
          - allow: {method: GET, path: "/*/v2.0/.well-known/openid-configuration"}
          - allow: {method: POST, path: "/*/oauth2/v2.0/devicecode"}
          - allow: {method: POST, path: "/*/oauth2/v2.0/token"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl

  outlook_graph:
    endpoints:
      - host: graph.microsoft.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/v1.0/me"}
          - allow: {method: GET, path: "/v1.0/me/{messages,mailFolders,events,calendar,calendars,calendarView}"}
          - allow: {method: GET, path: "/v1.0/me/{messages,mailFolders,events,calendar,calendars}/**"}
          - allow: {method: POST, path: "/v1.0/me/messages"}
          - allow: {method: POST, path: "/v1.0/me/messages/*/{createReply,reply,send}"}
          - allow: {method: POST, path: "/v1.0/me/sendMail"}
    binaries:
      - path: /usr/local/bin/node
      - path: /usr/bin/curl
