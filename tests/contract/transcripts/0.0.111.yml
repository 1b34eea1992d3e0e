---
# Recorded on a live host with OpenShell 0.0.111. docs/testing.md says how to record it again.
gateway:
- run: '{bin}/openshell --version'
  rc: 0
  stdout: 'openshell 0.0.111

    '
- run: '{bin}/openshell-gateway --version'
  rc: 0
  stdout: 'openshell-gateway 0.0.111

    '
- run: '{bin}/openshell-sandbox --version'
  rc: 0
  stdout: 'openshell-sandbox 0.0.111

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace gateway status -o json'
  rc: 0
  stdout:
    authentication:
      provider: mTLS transport
      status: authenticated
    gateway: nemoclaw-fleet
    server: https://127.0.0.1:17670
    status: connected
    version: 0.0.111
- run: '{bin}/openshell -g other status -o json'
  rc: 0
  stdout:
    status: not_configured
- run: '{bin}/openshell -g other sandbox list -o json'
  rc: 1
  stderr: "Error: Unknown gateway 'other'.\nRegister it first: openshell gateway add <endpoint> --name other\nOr list available gateways: openshell gateway select\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell gateway add https://127.0.0.1:17671 --name other --local'
  rc: 0
- run: '{bin}/openshell gateway add https://127.0.0.1:17671 --name other --local'
  rc: 1
  stderr: "Error: Gateway 'other' already exists.\nRemove it first with: openshell gateway remove other\nOr choose a different name with: --name <name>\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell gateway list -o json'
  rc: 0
  shows:
  - auth: mtls
    endpoint: https://127.0.0.1:17670
    is_remote: false
    name: nemoclaw-fleet
    remote_host: null
    resolved_host: null
    source: user
    type: local
  - auth: mtls
    endpoint: https://127.0.0.1:17671
    is_remote: false
    name: other
    remote_host: null
    resolved_host: null
    source: user
    type: local
- run: '{bin}/openshell -g other status -o json'
  rc: 1
- run: '{bin}/openshell -g other sandbox list -o json'
  rc: 1
  stderr: "Error: transport error\n    Diagnostic severity: error\n    Caused by: tcp connect error\n    Caused by: tcp connect error\n    Caused by: Connection refused (os error 111)\n\n"
- run: '{bin}/openshell gateway remove other'
  rc: 0
  stderr: "\e[1m\e[32m✓\e[39m\e[0m Gateway registration 'other' removed.\n"
- run: '{bin}/openshell gateway remove other'
  rc: 1
  stderr: "Error: No gateway metadata found for 'other'.\nList available gateways: openshell gateway select\n    Diagnostic severity: error\n\n"
workspace:
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace sandbox list -o json'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"workspace 'workspace' not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace provider list -o json'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"workspace 'workspace' not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace inference get'
  rc: 0
  stdout: "\e[1m\e[36mInference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n\n\e[1m\e[36mSystem inference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace create --name workspace'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created workspace \e[1mworkspace\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace create --name workspace'
  rc: 1
  stderr: "Error: code: 'Some entity that we attempted to create already exists', message: \"workspace already exists\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace list -o json'
  rc: 0
  shows:
  - created_at: <time>
    id: <uuid>
    name: workspace
    resource_version: 1
    status: Active
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace delete workspace'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted workspace workspace\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace delete workspace'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"workspace 'workspace' not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace create --name workspace'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created workspace \e[1mworkspace\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace provider create --name lab --type openai --credential=KEY'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created provider lab\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace delete workspace'
  rc: 1
  stderr: "Error: code: 'The system is not in a state required for the operation's execution', message: \"workspace 'workspace' still contains resources: provider\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace workspace workspace list -o json'
  rc: 0
  shows:
  - Terminating
inference:
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference workspace create --name inference'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created workspace \e[1minference\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider create --name lab --type openai --credential=OPENAI_API_KEY --config=OPENAI_BASE_URL={endpoint}'
  rc: 1
  stderr: "Error: --credential OPENAI_API_KEY requires local env var 'OPENAI_API_KEY' to be set to a non-empty value\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider create --name lab --type openai --credential=OPENAI_API_KEY --config=OPENAI_BASE_URL={endpoint}'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created provider lab\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider create --name lab --type openai --credential=OPENAI_API_KEY --config=OPENAI_BASE_URL={endpoint}'
  rc: 1
  stderr: "Error: code: 'Some entity that we attempted to create already exists', message: \"provider already exists\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider create --name hub --type gh --credential=GITHUB_TOKEN'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Created provider hub\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider list -o json --limit 1000 --offset 0'
  rc: 0
  stdout:
  - config_keys:
    - OPENAI_BASE_URL
    credential_keys:
    - OPENAI_API_KEY
    id: <uuid>
    name: lab
    resource_version: 1
    type: openai
    workspace: inference
  - credential_keys:
    - GITHUB_TOKEN
    id: <uuid>
    name: hub
    resource_version: 1
    type: github
    workspace: inference
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider list -o json --limit 1 --offset 1'
  rc: 0
  stdout:
  - credential_keys:
    - GITHUB_TOKEN
    id: <uuid>
    name: hub
    resource_version: 1
    type: github
    workspace: inference
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference get'
  rc: 0
  stdout: "\e[1m\e[36mInference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n\n\e[1m\e[36mSystem inference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference set --provider=none --model=a --no-verify'
  rc: 1
  stderr: "Error: provider 'none' not found in workspace 'inference'\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference set --provider=lab --model=a --no-verify'
  rc: 0
  stdout: "\e[1m\e[36mInference configured:\e[39m\e[0m\n\n  \e[2mWorkspace:\e[0m inference\n  \e[2mRoute:\e[0m inference.local\n  \e[2mProvider:\e[0m lab\n  \e[2mModel:\e[0m a\n  \e[2mVersion:\e[0m 1\n  \e[2mTimeout:\e[0m 60s (default)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference get'
  rc: 0
  stdout: "\e[1m\e[36mInference:\e[39m\e[0m\n\n  \e[2mWorkspace:\e[0m inference\n  \e[2mProvider:\e[0m lab\n  \e[2mModel:\e[0m a\n  \e[2mVersion:\e[0m 1\n  \e[2mTimeout:\e[0m 60s (default)\n\n\e[1m\e[36mSystem inference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference set --provider=lab --model=b --timeout=90'
  rc: 0
  stdout: "\e[1m\e[36mInference configured:\e[39m\e[0m\n\n  \e[2mWorkspace:\e[0m inference\n  \e[2mRoute:\e[0m inference.local\n  \e[2mProvider:\e[0m lab\n  \e[2mModel:\e[0m b\n  \e[2mVersion:\e[0m 2\n  \e[2mTimeout:\e[0m 90s\n  \e[2mValidated Endpoints:\e[0m\n    - <endpoint>/chat/completions (openai_chat_completions)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider update lab --credential=OPENAI_API_KEY --credential=MORE'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Updated provider lab\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider update lab --credential=MORE= --config=OPENAI_BASE_URL='
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Updated provider lab\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider update none --config=A=b'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"provider not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider delete hub'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted provider hub\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider list -o json'
  rc: 0
  stdout:
  - credential_keys:
    - OPENAI_API_KEY
    id: <uuid>
    name: lab
    resource_version: 3
    type: openai
    workspace: inference
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider delete lab'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted provider lab\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference provider delete lab'
  rc: 0
  stdout: "\e[33m!\e[39m Provider lab not found\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference get'
  rc: 0
  stdout: "\e[1m\e[36mInference:\e[39m\e[0m\n\n  \e[2mWorkspace:\e[0m inference\n  \e[2mProvider:\e[0m lab\n  \e[2mModel:\e[0m b\n  \e[2mVersion:\e[0m 2\n  \e[2mTimeout:\e[0m 90s\n\n\e[1m\e[36mSystem inference:\e[39m\e[0m\n\n  \e[2mNot configured\e[0m\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference delete'
  rc: 0
  stdout: 'Inference route deleted.

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace inference inference delete'
  rc: 0
  stdout: 'Inference route not found (already deleted).

    '
sandbox:
- run: docker volume inspect kept
  rc: 1
  stdout: []
  stderr: 'Error response from daemon: get kept: no such volume

    '
- run: docker volume create --label team=a kept
  rc: 0
  stdout: 'kept

    '
- run: docker volume inspect kept
  rc: 0
  shows:
  - kept
  - team: a
- run: docker image inspect localhost/none:1
  rc: 1
  stdout: []
  stderr: 'Error response from daemon: No such image: localhost/none:1

    '
- run: docker container inspect none
  rc: 1
  stdout: []
  stderr: 'Error response from daemon: No such container: none

    '
- run: docker network inspect absent
  rc: 1
  stdout: []
  stderr: 'Error response from daemon: network absent not found

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy} --label=team=a --env=COLOUR=red --driver-config-json ''{"docker": {"mounts": [{"type": "volume", "source": "kept", "target": "/sandbox/.openclaw", "read_only": false}]}}'' -- sleep infinity'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy} -- sleep infinity'
  rc: 1
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox list -o json'
  rc: 0
  shows:
  - annotations: {}
    created_at: <time>
    id: <uuid>
    labels:
      team: a
    name: box
    phase: Ready
    workspace: sandbox
- run: docker container inspect {container}
  rc: 0
  shows:
    ids:
    - <sha256>
    - sha256:<sha256>
    state:
    - true
    - <RFC 3339>
    env:
    - COLOUR=red
    volumes:
    - - kept
      - /sandbox/.openclaw
      - true
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 --env=SIZE=big -- sh -c ''cat; echo $COLOUR $SIZE; echo oh >&2; exit 3'''
  rc: 3
  stdout: 'in

    red big

    '
  stderr: 'oh

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 -- touch /sandbox/loose /sandbox/.openclaw/kept'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox stop box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Stopped sandbox box\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox stop box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Stopped sandbox box\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 -- true'
  rc: 1
  stderr: "Error: sandbox 'box' is not ready (phase: Stopped); wait for it to reach Ready state\n    Diagnostic severity: error\n\n"
- run: docker container inspect {container}
  rc: 0
  shows:
    ids:
    - <sha256>
    - sha256:<sha256>
    state:
    - false
    - <RFC 3339>
    env:
    - COLOUR=red
    volumes:
    - - kept
      - /sandbox/.openclaw
      - true
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox start box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Started sandbox box\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox start box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Started sandbox box\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 -- test -e /sandbox/loose'
  rc: 0
- run: docker volume rm kept
  rc: 1
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox start box'
  rc: 1
  stderr: "Error: code: 'The system is not in a state required for the operation's execution', message: \"sandbox must be Stopped to start (current phase: Error)\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox stop box'
  rc: 1
  stderr: "Error: code: 'The system is not in a state required for the operation's execution', message: \"sandbox must be Ready to stop (current phase: Error)\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox delete box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted sandbox box\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox delete box'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"sandbox not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy} --label=team=a --env=COLOUR=red --driver-config-json ''{"docker": {"mounts": [{"type": "volume", "source": "kept", "target": "/sandbox/.openclaw", "read_only": false}]}}'' -- sleep infinity'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 -- test -e /sandbox/loose'
  rc: 1
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox exec -n box --no-tty --timeout 20 -- test -e /sandbox/.openclaw/kept'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace sandbox sandbox delete box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted sandbox box\n"
policy:
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy}  -- sleep infinity'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get box --base -o json'
  rc: 0
  stdout:
    active_version: 1
    config_revision: <number>
    hash: <sha256>
    policy:
      filesystem_policy:
        include_workdir: true
        read_only:
        - /usr
        - /lib
        - /etc
        - /proc
        - /var/log
        - /dev/urandom
        read_write:
        - /sandbox
        - /tmp
        - /dev/null
      landlock:
        compatibility: hard_requirement
      version: 1
    policy_source: sandbox
    sandbox: box
    scope: sandbox
    status: effective
    version: 1
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get none --base -o json'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"sandbox not found\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get box --rev 9 --base -o json'
  rc: 1
  stderr: "Error: code: 'Some requested entity was not found', message: \"no policy revision found for this sandbox\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 0
  stderr: "\e[1m\e[32m✓\e[39m\e[0m Policy version 2 submitted (hash: <hash>)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get box --rev 2 --base -o json'
  rc: 0
  shows:
    active_version: 2
    created_at_ms: <number>
    hash: <sha256>
    loaded_at_ms: <number>
    policy:
      filesystem_policy:
        include_workdir: true
        read_only:
        - /usr
        - /lib
        - /etc
        - /proc
        - /var/log
        - /dev/urandom
        read_write:
        - /sandbox
        - /tmp
        - /dev/null
      landlock:
        compatibility: hard_requirement
      network_policies:
        docs:
          binaries:
          - path: /usr/bin/git
          endpoints:
          - access: read-only
            host: docs.example.com
            port: 443
            protocol: rest
          name: docs
      version: 1
    sandbox: box
    scope: sandbox
    status: loaded
    version: 2
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 0
  stderr: "\e[2m·\e[0m Policy unchanged (version 2, hash: <hash>)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get box --rev 1 --base -o json'
  rc: 0
  shows: superseded
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 1
  stderr: "Error: code: 'Client specified an invalid argument', message: \"landlock policy cannot be changed on a live sandbox (applied at startup)\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 1
  stderr: "Error: code: 'Client specified an invalid argument', message: \"process policy cannot be changed on a live sandbox (applied at startup)\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 1
  stderr: "Error: code: 'Client specified an invalid argument', message: \"filesystem read_write path '/tmp' cannot be removed on a live sandbox\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 0
  stderr: "\e[1m\e[32m✓\e[39m\e[0m Policy version 3 submitted (hash: <hash>)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy get box --rev 3 --base -o json'
  rc: 0
  shows:
    active_version: 2
    created_at_ms: <number>
    hash: <sha256>
    policy:
      filesystem_policy:
        include_workdir: true
        read_only:
        - /usr
        - /lib
        - /etc
        - /proc
        - /var/log
        - /dev/urandom
        read_write:
        - /sandbox
        - /tmp
        - /dev/null
      landlock:
        compatibility: hard_requirement
      network_policies:
        docs:
          binaries:
          - path: /usr/bin/git
          endpoints:
          - host: docs.example.com
            port: 443
            protocol: rest
          name: docs
      version: 1
    sandbox: box
    scope: sandbox
    status: failed
    version: 3
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy policy set box --policy {policy}'
  rc: 0
  stderr: "\e[2m·\e[0m Policy unchanged (version 3, hash: <hash>)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy settings get box --json'
  rc: 0
  shows:
    scope: unset
    value: <unset>
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy settings set box --key proposal_approval_mode --value auto'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy settings get box --json'
  rc: 0
  shows:
    scope: sandbox
    value: auto
- run: '{bin}/openshell -g nemoclaw-fleet --workspace policy sandbox delete box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted sandbox box\n"
enrichment:
- run: '{bin}/openshell -g nemoclaw-fleet --workspace enrichment sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy}  -- sleep infinity'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace enrichment policy get box --base -o json'
  rc: 0
  stdout:
    active_version: 2
    config_revision: <number>
    hash: <sha256>
    policy:
      filesystem_policy:
        include_workdir: false
        read_only:
        - /usr
        - /lib
        - /etc
        - /var/log
        - /proc
        - /dev/urandom
        read_write:
        - /sandbox
        - /tmp
      landlock:
        compatibility: hard_requirement
      network_policies:
        docs:
          binaries:
          - path: /usr/bin/git
          endpoints:
          - host: docs.example.com
            port: 443
          name: docs
      version: 1
    policy_source: sandbox
    sandbox: box
    scope: sandbox
    status: effective
    version: 2
- run: '{bin}/openshell -g nemoclaw-fleet --workspace enrichment sandbox delete box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted sandbox box\n"
approval:
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval sandbox create --name box --from {image} --no-auto-providers --detach --no-tty --policy {policy}  -- sleep infinity'
  rc: 0
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule get box --status pending'
  rc: 0
  shows: 'No network rules for sandbox ''box''

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule history box'
  rc: 0
  stdout: 'No rule history for sandbox ''box''

    '
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule get box --status pending'
  rc: 0
  shows: "\e[1m\e[36mNetwork Rules:\e[39m\e[0m  (, 1 chunk)\n\n  \e[2mChunk:\e[0m <uuid>\n  \e[2mStatus:\e[0m \e[33mpending\e[39m\n  \e[2mRule:\e[0m allow_<site>_18080\n  \e[2mBinary:\e[0m /usr/bin/curl\n  \e[2mConfidence:\e[0m 50%\n  \e[2mRationale:\e[0m Allow curl to connect to <site>:18080.\n  \e[2mSecurity:\e[0m \e[33mDestination '<site>' appears to be an internal/private address.\e[39m\n  \e[2mValidation:\e[0m \e[36mprover: no new findings\e[39m\n  \e[2mEndpoints:\e[0m <site>:18080 [L4]\n  \e[2mBinaries:\e[0m /usr/bin/curl\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule approve box --chunk-id {chunk}'
  rc: 0
  stdout: "\e[1m\e[32mOK\e[39m\e[0m Chunk approved. Policy version: 2, hash: <hash>\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule approve box --chunk-id {chunk}'
  rc: 1
  stderr: "Error: code: 'The system is not in a state required for the operation's execution', message: \"chunk status is 'approved', expected 'pending' or 'rejected'\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval policy get box --base -o json'
  rc: 0
  shows:
    allow_<site>_18080:
      binaries:
      - path: /usr/bin/curl
      endpoints:
      - host: <site>
        port: 18080
      name: allow_<site>_18080
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval policy set box --policy {policy}'
  rc: 0
  stderr: "\e[1m\e[32m✓\e[39m\e[0m Policy version 3 submitted (hash: <hash>)\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule get box --status approved'
  rc: 0
  shows: "\e[1m\e[36mNetwork Rules:\e[39m\e[0m  (, 1 chunk)\n\n  \e[2mChunk:\e[0m <uuid>\n  \e[2mStatus:\e[0m \e[32mapproved\e[39m\n  \e[2mRule:\e[0m allow_<site>_18080\n  \e[2mBinary:\e[0m /usr/bin/curl\n  \e[2mConfidence:\e[0m 50%\n  \e[2mRationale:\e[0m Allow curl to connect to <site>:18080.\n  \e[2mSecurity:\e[0m \e[33mDestination '<site>' appears to be an internal/private address.\e[39m\n  \e[2mValidation:\e[0m \e[36mprover: no new findings\e[39m\n  \e[2mEndpoints:\e[0m <site>:18080 [L4]\n  \e[2mBinaries:\e[0m /usr/bin/curl\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule reject box --chunk-id {chunk} --reason=over'
  rc: 0
  stdout: "\e[1m\e[32mOK\e[39m\e[0m Chunk rejected.\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule reject box --chunk-id {chunk} --reason=over'
  rc: 1
  stderr: "Error: code: 'The system is not in a state required for the operation's execution', message: \"chunk status is 'rejected', expected 'pending' or 'approved'\"\n    Diagnostic severity: error\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule get box --status rejected'
  rc: 0
  shows: "\e[1m\e[36mNetwork Rules:\e[39m\e[0m  (, 1 chunk)\n\n  \e[2mChunk:\e[0m <uuid>\n  \e[2mStatus:\e[0m \e[31mrejected\e[39m\n  \e[2mRule:\e[0m allow_<site>_18080\n  \e[2mBinary:\e[0m /usr/bin/curl\n  \e[2mConfidence:\e[0m 50%\n  \e[2mRationale:\e[0m Allow curl to connect to <site>:18080.\n  \e[2mSecurity:\e[0m \e[33mDestination '<site>' appears to be an internal/private address.\e[39m\n  \e[2mValidation:\e[0m \e[36mprover: no new findings\e[39m\n  \e[2mEndpoints:\e[0m <site>:18080 [L4]\n  \e[2mBinaries:\e[0m /usr/bin/curl\n\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule approve box --chunk-id {chunk}'
  rc: 0
  stdout: "\e[1m\e[32mOK\e[39m\e[0m Chunk approved. Policy version: 4, hash: <hash>\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule history box'
  rc: 0
  stdout: "\e[1m\e[36mRule History:\e[39m\e[0m\n\n  \e[2m<day and minute>\e[0m \e[33mproposed\e[39m [<id>] Rule 'allow_<site>_18080' proposed (confidence: 50%)\n  \e[2m<day and minute>\e[0m \e[32mapproved\e[39m [<id>] Rule 'allow_<site>_18080' approved\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval rule reject box --chunk-id {chunk} --reason=over'
  rc: 0
  stdout: "\e[1m\e[32mOK\e[39m\e[0m Chunk rejected.\n"
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval policy get box --base -o json'
  rc: 0
  shows:
  - docs
- run: '{bin}/openshell -g nemoclaw-fleet --workspace approval sandbox delete box'
  rc: 0
  stdout: "\e[1m\e[32m✓\e[39m\e[0m Deleted sandbox box\n"
unit:
- run: systemctl enable --now probe.service
  rc: 1
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=inactive
  - NeedDaemonReload=no
  - UnitFileState=
- run: systemctl daemon-reload
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=inactive
  - NeedDaemonReload=no
  - UnitFileState=disabled
- run: systemctl enable --now probe.service
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=active
  - NeedDaemonReload=no
  - UnitFileState=enabled
- run: systemctl is-active probe.service
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=active
  - NeedDaemonReload=yes
  - UnitFileState=enabled
- run: systemctl daemon-reload
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=active
  - NeedDaemonReload=no
  - UnitFileState=enabled
- run: systemctl stop probe.service
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=inactive
  - NeedDaemonReload=no
  - UnitFileState=enabled
- run: systemctl restart probe.service
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=active
  - NeedDaemonReload=no
  - UnitFileState=enabled
- run: systemctl disable --now probe.service
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=inactive
  - NeedDaemonReload=no
  - UnitFileState=disabled
- run: rm {units}/probe.service
  rc: 0
- run: systemctl daemon-reload
  rc: 0
- run: systemctl show probe.service --property=ActiveState,UnitFileState,NeedDaemonReload
  rc: 0
  shows:
  - ActiveState=inactive
  - NeedDaemonReload=no
  - UnitFileState=
