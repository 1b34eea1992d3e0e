---
argument_specs:
  main: &status
    short_description: Report on the fleet, and change nothing
    description:
      - Like every entry point of this role, it works from what onboarding recorded, and needs no key or blueprint.
      - It takes all of a host's agents, unless C(openshell_user), C(nemoclaw_workspace) or C(nemoclaw_sandbox_name)
        narrow them.
    options:
      nemoclaw_format: &format
        type: str
        choices: [table, json]
        default: table
        description: How the report is printed.
      nemoclaw_query: &query
        type: str
        description: A JMESPath query on the report's JSON. Its result is printed, and goes to O(nemoclaw_json_file).
      nemoclaw_json_file: &json_file
        type: path
        description: A file on the controller for the report as JSON.
      nemoclaw_html_file:
        type: path
        description: A file on the controller for the report as one self-contained page.
      nemoclaw_status_cache:
        type: path
        default: ~/.cache/nemoclaw/status
        description: Where the controller keeps each host's last state, to show while the host is unreachable.
  status: *status
  approvals:
    short_description: List, approve, reject, revoke or export the agents' requests for network access
    description: The playbook C(approvals.yml) runs this.
    options:
      nemoclaw_approve:
        type: list
        elements: str
        default: []
        description: Requests to approve, each as C(host:port) or an id.
      nemoclaw_reject:
        type: list
        elements: str
        default: []
        description: Waiting requests to turn down. A host alone, or a pattern such as V(**.example.com), will do.
      nemoclaw_revoke:
        type: list
        elements: str
        default: []
        description: Approvals to withdraw, named in the same way.
      nemoclaw_export:
        type: list
        elements: str
        default: []
        description: Approvals to write to a preset for review, named in the same way.
      nemoclaw_export_file:
        type: path
        description: The preset's file. By default it is named after the destination, in the current folder.
      nemoclaw_program:
        type: str
        description: Decide on or export only the requests of the program with this path.
      nemoclaw_reason:
        type: str
        description: What OpenShell records with a rejection.
      nemoclaw_format: *format
      nemoclaw_query: *query
      nemoclaw_json_file: *json_file
  quarantine:
    short_description: Cut agents off and keep their files, or lift that
    description: The playbook C(quarantine.yml) runs this.
    options:
      nemoclaw_reason:
        type: str
        description: Why. It is kept on the host, and shown in the fleet report.
      nemoclaw_lift:
        type: str
        description: The name of the sandbox to release. If it is given, nothing is quarantined.
      nemoclaw_format: *format
      nemoclaw_query: *query
      nemoclaw_json_file: *json_file
  audit:
    short_description: Say which agents contacted a destination, and when
    description: The playbook C(audit.yml) runs this.
    options:
      nemoclaw_destination:
        type: str
        description: A host or a pattern such as V(**.example.com), with a port if you like. By default, all.
      nemoclaw_verdict:
        type: str
        description: V(allowed) or V(denied). By default, both.
      nemoclaw_since:
        type: str
        description: A time ago, such as V(8h) or V(7d), or an ISO date or time. With no offset it is UTC.
      nemoclaw_until:
        type: str
        description: The end of the period, written like O(nemoclaw_since). A date alone includes that day.
      nemoclaw_latest:
        type: int
        default: 20
        description: How many of each agent's newest single events go into the JSON.
      nemoclaw_format: *format
      nemoclaw_query: *query
      nemoclaw_json_file: *json_file
