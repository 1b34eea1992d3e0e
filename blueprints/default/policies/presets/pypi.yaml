---
preset:
  name: pypi
  description: Install Python packages with pip. No uploads.

network_policies:
  pypi_index:
    endpoints:
      - host: pypi.org
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/simple/**"}
          - allow: {method: GET, path: "/pypi/**"}
    binaries:
      - path: /usr/bin/python3.*

  pypi_files:
    endpoints:
      - host: files.pythonhosted.org
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          - allow: {method: GET, path: "/packages/**"}
    binaries:
      - path: /usr/bin/python3.*
