#!/bin/bash
# From a running gateway and a present image to the agent's first reply, with OpenShell's own commands.
# Usage: first_reply.sh NAME IMAGE ENDPOINT MODEL, with OPENAI_API_KEY set, beside policy.yaml and openclaw.json.
set -eu
name=$1 image=$2 endpoint=$3 model=$4
openshell workspace create --name "$name"
export OPENSHELL_WORKSPACE=$name
openshell provider create --name p --type openai --credential OPENAI_API_KEY --config "OPENAI_BASE_URL=$endpoint"
openshell inference set --provider p --model "$model" --no-verify
for use in state config log; do docker volume create "$name.$use"; done
docker run --rm -i --network none --user 0 -v "$name.config:/mnt" "$image" sh -c 'cat > /mnt/openclaw.json' <openclaw.json
mount() { printf '{"type":"volume","source":"%s","target":"%s","read_only":%s}' "$name.$1" "$2" "$3"; }
mounts="$(mount state /sandbox/.openclaw false),$(mount config /etc/openclaw true),$(mount log /var/log false)"
openshell sandbox create --name openclaw --from "$image" --policy policy.yaml --no-auto-providers --detach --no-tty \
    --driver-config-json "{\"docker\":{\"mounts\":[$mounts]}}" -- /usr/local/bin/nemoclaw-start </dev/null
inside() { openshell sandbox exec -n openclaw --no-tty -- "$@" </dev/null; }
for _ in $(seq 600); do inside curl -sf -o /dev/null http://127.0.0.1:18789/readyz && break; sleep 0.4; done
inside openclaw agent --agent main --session-key first -m Hello --json
