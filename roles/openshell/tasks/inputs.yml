---
# No tasks: importing this entry point lends the role's variables to the importing role. The plan checks them.
[]
