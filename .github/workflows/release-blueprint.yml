---
# The default blueprint has releases of its own, so that a site can upgrade it and the collection apart.
name: Release the blueprint
on:
  push:
    tags: ["blueprint-v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: make setup
      - name: Check and pack it
        run: |
          .venv/bin/nemoclaw blueprint check blueprints/default
          digest=$(.venv/bin/nemoclaw blueprint digest blueprints/default)
          version=${GITHUB_REF_NAME#blueprint-v}
          grep --line-regexp --fixed-strings "version: $version" blueprints/default/blueprint.yaml
          .venv/bin/nemoclaw blueprint pack blueprints/default --output "dist/nemoclaw-blueprint-$version.tar.gz"
          echo "$digest" > "dist/nemoclaw-blueprint-$version.digest"
      - name: Publish it
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" dist/nemoclaw-blueprint-* --latest=false
          --notes "nemoclaw_blueprint_digest: $(cat dist/*.digest)"
