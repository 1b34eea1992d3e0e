---
name: Release
on:
  push:
    tags: ["v*", "blueprint-v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run
      - name: Build the collection
        if: startsWith(github.ref_name, 'v')
        run: |
          .venv/bin/ansible-galaxy collection build --output-path dist
          test -f "dist/nemoclaw-fleet-${GITHUB_REF_NAME#v}.tar.gz"
      - name: Pack the default blueprint, which has versions of its own
        if: startsWith(github.ref_name, 'blueprint-v')
        run: |
          version=${GITHUB_REF_NAME#blueprint-v}
          grep --line-regexp --fixed-strings "version: $version" blueprints/default/blueprint.yaml
          mkdir dist
          .venv/bin/nemoclaw blueprint pack blueprints/default --output "dist/nemoclaw-blueprint-$version.tar.gz" \
            >"dist/nemoclaw-blueprint-$version.digest"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
