# The Containerfile's ENV, for the login shells of `openshell sandbox exec` and `connect`.
export SQLITE_TMPDIR=/tmp
export OPENCLAW_CONFIG_PATH=/etc/openclaw/openclaw.json
export OPENCLAW_CONFIG_READONLY=1
export OPENCLAW_STATE_DIR=/sandbox/.openclaw
export OPENCLAW_NO_AUTO_UPDATE=1
export OPENCLAW_DISABLE_BONJOUR=1
export OPENCLAW_CHILD_OOM_SCORE_ADJ=0
export DO_NOT_TRACK=1
