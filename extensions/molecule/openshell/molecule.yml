---
# The role openshell alone, on a simulated host that has Docker.
scenario:
  name: openshell
