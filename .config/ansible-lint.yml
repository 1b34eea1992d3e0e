---
profile: production
offline: true
exclude_paths:
  - .cache/
  - .github/
  - .venv*/
  - collections/
