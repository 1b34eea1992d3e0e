---
# meta/argument_specs.yml describes each of these.
openshell_user: null
openshell_version: "0.0.116"
openshell_runtime: docker
openshell_port: null
openshell_mirror: https://github.com/NVIDIA/OpenShell/releases/download
openshell_checksums: {}
openshell_supervisor_image: null
openshell_cache_dir: ~/.cache/nemoclaw/openshell
openshell_allow_downgrade: false
openshell_install_packages: true
openshell_grant_docker: false
openshell_docker_settings: {}
openshell_driver_settings: {}
openshell_close_ports: true
openshell_open_firewall: false
openshell_proxy: null
openshell_proxy_credentials: null
openshell_no_proxy: []
openshell_proxy_sandboxes: true
openshell_ca_file: null
openshell_min_memory_mb: 3072
openshell_min_disk_mb: 6144
openshell_skip_checks: []
openshell_install_dir: /opt/nemoclaw
openshell_unit_dir: /etc/systemd/system
openshell_state_dir: /var/lib/nemoclaw
