---
argument_specs:
  main:
    short_description: Take a host to a running OpenShell gateway
    description:
      - Checks the host, installs the container runtime and a verified OpenShell release, and runs the gateway as a
        service of its owner, with telemetry off. A gateway that is already there is adopted.
      - Needs C(become), and no gathered facts.
    options:
      openshell_user:
        description: >-
          The account that owns the gateway and its sandboxes. By default the user who logs in. It is created if it is
          missing; root is refused.
        type: str
      openshell_version:
        description: >-
          The OpenShell release, from 0.0.111 to 0.0.116. Any but the default needs O(openshell_checksums).
        type: str
        default: "0.0.116"
      openshell_runtime:
        description: >-
          Docker, or rootless Podman for an owner who must not be root and for sites behind a proxy.
        type: str
        default: docker
        choices: [docker, podman]
      openshell_port:
        description: >-
          The gateway's port on loopback. By default 17670, or the next one that no other owner on the host has.
        type: int
      openshell_mirror:
        description: >-
          A URL or a folder on the controller that holds C(v<version>/<archive>). A folder may also hold the runtime's
          packages, in C(packages/<distribution>-<release>-<architecture>/).
        type: str
        default: https://github.com/NVIDIA/OpenShell/releases/download
      openshell_checksums:
        description: >-
          Each archive's name and SHA-256. The role has those of the default version.
        type: dict
        default: {}
      openshell_supervisor_image:
        description: >-
          An image, by digest, to take the supervisor from where its archive has no checksum. The role has the default
          version's, which serves aarch64.
        type: str
      openshell_cache_dir:
        description: >-
          Where the controller keeps what it has downloaded.
        type: str
        default: ~/.cache/nemoclaw/openshell
      openshell_allow_downgrade:
        description: >-
          Lets an older release take over the state of a newer gateway.
        type: bool
        default: false
      openshell_install_packages:
        description: >-
          Whether the role installs the runtime and its tools where they are missing.
        type: bool
        default: true
      openshell_grant_docker:
        description: >-
          Lets the role give Docker's socket, and so root's power, to an owner who has neither it nor sudo.
        type: bool
        default: false
      openshell_docker_settings:
        description: >-
          Settings to merge into C(/etc/docker/daemon.json), such as C(dns) or C(proxies). A change restarts Docker.
        type: dict
        default: {}
      openshell_driver_settings:
        description: >-
          More keys for the runtime's table in C(gateway.toml), such as C(sandbox_pids_limit).
        type: dict
        default: {}
      openshell_close_ports:
        description: >-
          Keeps other machines from the gateway's port and from the ports that Podman publishes, with an nftables
          table of the role's own.
        type: bool
        default: true
      openshell_open_firewall:
        description: >-
          Lets the role add a rule to the host's firewall, so that Docker's sandboxes reach their gateway.
        type: bool
        default: false
      openshell_proxy:
        description: >-
          The company's proxy, as C(http://HOST:PORT).
        type: str
      openshell_proxy_credentials:
        description: >-
          The proxy's C(user:password). Keep it in a vault.
        type: raw
        no_log: true
      openshell_no_proxy:
        description: >-
          Names, domains and address ranges to reach without the proxy. Loopback always is.
        type: list
        elements: str
        default: []
      openshell_proxy_sandboxes:
        description: >-
          Whether the traffic that a sandbox's policy allows must use the proxy too. Only Podman can do that.
        type: bool
        default: true
      openshell_ca_file:
        description: >-
          A file on the controller with the company's CA certificates, in PEM. They are trusted beside the public
          ones.
        type: str
      openshell_min_memory_mb:
        description: >-
          The memory and swap that a new host must have.
        type: int
        default: 3072
      openshell_min_disk_mb:
        description: >-
          The free space that a new host must have where its runtime keeps images.
        type: int
        default: 6144
      openshell_skip_checks:
        description: >-
          Preflight checks to leave out.
        type: list
        elements: str
        default: []
        choices: [platform, systemd, runtime, landlock, memory, disk, ports, dns, firewall, container]
      openshell_install_dir:
        description: >-
          Holds a folder for each owner, with OpenShell's programs and the gateway's settings.
        type: str
        default: /opt/nemoclaw
      openshell_command_dir:
        description: >-
          Gets a link to the CLI, if it is on root's PATH and the host has no C(openshell) command yet. The empty text means
          none. Each owner also gets a link in C(~/.local/bin).
        type: str
        default: /usr/local/bin
      openshell_unit_dir:
        description: >-
          Where the systemd units go.
        type: str
        default: /etc/systemd/system
      openshell_state_dir:
        description: >-
          Where root keeps its records.
        type: str
        default: /var/lib/nemoclaw
  bundle:
    short_description: Fill a folder that serves as C(openshell_mirror) for hosts with no network
    description:
      - Run it on one connected host of each platform. It installs nothing there.
      - The folder gets the verified release for that host's architecture, and the runtime's packages with all that
        they depend on.
    options:
      openshell_bundle_dir:
        description: The folder on the controller.
        type: str
        required: true
