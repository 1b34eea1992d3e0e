---
# The other entry points take main's variables. An alias here would be copied for each of them, on every run.
argument_specs:
  main:
    short_description: Run OpenClaw in an OpenShell sandbox, from a verified blueprint
    description:
      - Takes a host that has an OpenShell gateway to an agent that answers. A converged host costs one module call.
      - The owner, the runtime and the folders come from the variables of the role C(nemoclaw.fleet.openshell).
      - The entry points C(plan) and C(open_bundle), which the guide to offline hosts uses, take the same variables.
    options:
      nemoclaw_blueprint:
        type: str
        description: >-
          A folder or archive on the controller, an HTTPS archive, or a git URL. By default, the bundled blueprint.
      nemoclaw_blueprint_digest:
        type: str
        description: >-
          The blueprint's digest, as C(nemoclaw blueprint digest) prints it. Required for any but the bundled one.
      nemoclaw_blueprint_token:
        type: raw
        no_log: true
        description: A bearer token for a remote blueprint.
      nemoclaw_blueprint_proxy:
        type: raw
        no_log: true
        description: The controller's proxy for a remote blueprint. By default C(openshell_proxy), or else its own.
      nemoclaw_blueprint_ca_file:
        type: str
        description: A PEM file of the authorities that a remote blueprint's server is checked against.
      nemoclaw_blueprint_cache:
        type: str
        description: The controller's folder for verified remote blueprints. By default, C(~/.cache/nemoclaw/blueprints).
      nemoclaw_ignore_version_bounds:
        type: bool
        default: false
        description: Use a blueprint with an OpenShell or OpenClaw that its bounds exclude.
      nemoclaw_profile:
        type: str
        default: default
        description: One of the blueprint's inference profiles.
      nemoclaw_model:
        type: str
        description: The model, in place of the profile's.
      nemoclaw_endpoint:
        type: str
        description: >-
          The API's URL, in place of the profile's. It never gets another endpoint's key. A server at
          C(http://127.0.0.1:PORT) is relayed to the sandbox.
      nemoclaw_api_key:
        type: raw
        no_log: true
        description: >-
          The API key; keep it in a vault. Without it the stored key stays, and the profile's variable on the
          controller, such as C(NVIDIA_API_KEY), supplies a first key or replaces one that never worked.
      nemoclaw_revoke_key:
        type: bool
        default: false
        description: Remove the stored keys from the host, and keep them out until O(nemoclaw_api_key) is given.
      nemoclaw_context_window:
        type: int
        description: The model's context size in tokens, in place of the blueprint's.
      nemoclaw_inference_timeout:
        type: int
        description: Seconds that one request to the model may take, in place of the profile's.
      nemoclaw_inference_proxy:
        type: raw
        no_log: true
        description: >-
          A proxy for requests to the model. By default C(openshell_proxy); empty for none. The agent can read it, so
          it may hold no password.
      nemoclaw_no_proxy:
        type: list
        elements: str
        default: []
        description: Hosts that inference reaches without a proxy, beside those of C(openshell_no_proxy).
      nemoclaw_sandbox_name:
        type: str
        description: The sandbox's name, in place of the blueprint's.
      nemoclaw_workspace:
        type: str
        default: nemoclaw
        description: The OpenShell workspace. It has one inference route, so give each agent of an owner its own.
      nemoclaw_image:
        type: str
        description: A ready image, in place of the blueprint's. It is pulled only if it is pinned by digest.
      nemoclaw_image_build_args:
        type: dict
        default: {}
        description: Arguments for the image's build, such as C(BASE_IMAGE) and C(NPM_REGISTRY).
      nemoclaw_image_packages:
        type: list
        elements: str
        default: []
        description: Further Debian packages to build into the image.
      nemoclaw_image_builder:
        type: str
        description: >-
          The inventory host that builds the image for the hosts of its architecture. By default, the first host that
          needs it.
      nemoclaw_image_registry:
        type: str
        description: >-
          A repository, such as V(registry.example.com/nemoclaw), through which the built image reaches the other
          hosts. By default it goes as an archive, through the controller.
      nemoclaw_image_archives:
        type: str
        description: The controller's folder for image archives. By default, C(images) in the blueprints' cache.
      nemoclaw_image_registry_credentials:
        type: raw
        no_log: true
        description: >-
          A C(user:password) for one registry, that of the first of these to be set: O(nemoclaw_image_registry),
          O(nemoclaw_image), and the build argument C(BASE_IMAGE).
      nemoclaw_bundle_digest:
        type: str
        description: The bundle's digest, as C(bundle.yml) prints it. Required with O(nemoclaw_bundle).
      nemoclaw_bundle:
        type: str
        description: An offline bundle on the controller, made by C(bundle.yml).
      nemoclaw_cpu:
        type: str
        description: The sandbox's CPU limit, such as V(2) or V(500m). By default, none.
      nemoclaw_memory:
        type: str
        description: The sandbox's memory limit, such as V(4Gi). By default, none.
      nemoclaw_ca_file:
        type: str
        default: "{{ openshell_ca_file | default(none) }}"
        description: A PEM file on the controller, of private authorities that the sandbox is to trust as well.
      nemoclaw_openclaw_settings:
        type: dict
        default: {}
        description: >-
          Further OpenClaw settings, merged into its config and validated before they go live. The agent can read
          them.
      nemoclaw_dashboard_port:
        type: int
        description: The dashboard's port on the host's loopback, in place of the blueprint's 18789.
      nemoclaw_token_generation:
        type: int
        default: 1
        description: Raise it to give the dashboard a new token.
      nemoclaw_files:
        type: list
        elements: dict
        options:
          src:
            type: str
            required: true
            description: The file or folder on the controller.
          dest:
            type: str
            required: true
            description: Its path under C(/sandbox). A relative one starts at the agent's workspace.
        default: []
        description: >-
          Files or folders to keep in the sandbox. A copy that the agent has changed is put aside as C(NAME.~1~)
          before it is replaced.
      nemoclaw_skills:
        type: list
        elements: str
        default: []
        description: Folders on the controller, each holding a C(SKILL.md), to install as skills.
      nemoclaw_host_folders:
        type: list
        elements: str
        default: []
        description: >-
          Folders of the host that the agent may read, under C(/mnt). Needs bind mounts allowed in
          C(openshell_driver_settings), and a new sandbox.
      nemoclaw_telegram_senders:
        type: list
        elements: str
        default: []
        description: >-
          The numeric ids of the Telegram users who may write to the agent. Listing any turns Telegram on.
      nemoclaw_telegram_token:
        type: raw
        no_log: true
        description: The bot's token; keep it in a vault. Without it the stored one stays.
      nemoclaw_telegram_api:
        type: str
        default: "https://api.telegram.org"
        description: The Bot API's server.
      nemoclaw_presets:
        type: list
        elements: str
        default: []
        description: Names of the blueprint's presets, or paths of preset files on the controller.
      nemoclaw_never_allow:
        type: list
        elements: str
        default: []
        description: Hosts or patterns that neither a preset nor an approval may open.
      nemoclaw_approval_lifetime:
        type: str
        default: stop
        description: >-
          How long an operator's approval lasts. V(stop) is until the sandbox next stops, V(sandbox) is its whole
          life, and a duration looks like V(8h).
      nemoclaw_approval_mode:
        type: str
        choices: [manual, managed, auto]
        default: manual
        description: >-
          Who may approve the agent's requests. V(manual) is the owner or an administrator. With V(managed), only
          approvals given through C(approvals.yml) stay. With V(auto), OpenShell approves those in which it finds no
          risk.
      nemoclaw_state:
        type: str
        choices: [running, stopped, quarantined, absent]
        default: running
        description: >-
          The agent's state. V(absent) takes a backup first and keeps it. Only C(quarantine.yml) lifts a quarantine.
      nemoclaw_replace:
        type: str
        choices: [never, when_needed, always]
        default: never
        description: >-
          Whether a run may replace the sandbox, with its files carried over. A new image, limit or filesystem policy
          needs that.
      nemoclaw_upkeep:
        type: bool
        default: true
        description: >-
          Run a timer on the host that ends approvals, repairs the sandbox, keeps the traffic log and takes backups
          between runs.
      nemoclaw_backup_dir:
        type: str
        description: >-
          The folder on the host for backups, which the owner writes. By default, one in the owner's home.
      nemoclaw_backup_keep:
        type: int
        default: 7
        description: How many backups of each kind to keep on the host.
      nemoclaw_backup_interval:
        type: str
        default: "1d"
        description: How often upkeep takes a backup, such as V(12h), or V(never).
      nemoclaw_audit_days:
        type: int
        default: 90
        description: For how many days the host keeps the log of allowed and denied traffic.
      nemoclaw_audit_max_mb:
        type: int
        default: 500
        description: The most space that log may take.
      nemoclaw_command:
        type: str
        description: >-
          Install the C(nemoclaw) command for the host's users, from a wheel or a folder of wheels on the controller,
          or from a requirement for pip.
      nemoclaw_command_python:
        type: str
        description: The host's Python 3.11 or newer, for the command. By default, the first on the PATH.
      nemoclaw_migrate_from:
        type: str
        default: ~/.openclaw
        description: The state folder of the owner's OpenClaw, which C(migrate.yml) moves into the sandbox.
      nemoclaw_migrate_overwrite:
        type: bool
        default: false
        description: Let migrate or eject replace one side's conversations with the other's, after a backup.
      nemoclaw_start_timeout:
        type: int
        default: 180
        description: Seconds that OpenClaw may take to start.
      nemoclaw_turn_timeout:
        type: int
        default: 180
        description: Seconds that the verifying turn may take.
      nemoclaw_call_timeout:
        type: int
        default: 60
        description: Seconds that an ordinary call to OpenShell may take.
  migrate:
    short_description: Move the owner's OpenClaw into a sandbox
    description: The playbook C(migrate.yml) runs this.
  eject:
    short_description: Move the agent back to the owner's OpenClaw
    description: The playbook C(eject.yml) runs this.
  command:
    short_description: Install the nemoclaw command
    description: The role runs this when C(nemoclaw_command) is set.
  publish_image:
    short_description: Build the image, and push it or keep its archive on the controller
    description: What the playbook C(nemoclaw.fleet.image) runs on each builder.
  make_bundle:
    short_description: Fill and seal the offline bundle C(nemoclaw_bundle), from a connected host
    description: What the playbook C(nemoclaw.fleet.bundle) runs on one host of each platform.
