---
profile: production
offline: true
exclude_paths:
  - .cache/
  - .github/
  - .venv*/
  - benchmarks/baselines/peer.yml # It needs another collection.
  - collections/
  - tests/contract/transcripts/
  - meta/execution-environment.yml # ansible-builder's file for a collection, which the linter takes for a definition.
skip_list:
  - galaxy[no-repository] # There is no public address yet.
