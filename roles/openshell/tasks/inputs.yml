---
# No tasks: importing this entry point checks the variables and lends them to the importing role.
[]
