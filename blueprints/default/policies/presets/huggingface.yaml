---
preset:
  name: huggingface
  description: Download models and data sets. No uploads and no hosted inference.

network_policies:
  huggingface_hub:
    endpoints:
      - host: huggingface.co
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/bin/python3.*
      - path: /usr/bin/curl

  # Large files redirect to regional hosts under this domain.
  huggingface_files:
    endpoints:
      - host: "**.hf.co"
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/**"}
    binaries:
      - path: /usr/bin/python3.*
      - path: /usr/bin/curl
