---
# Hosts are taken in this order, after the image's builder. The first that differs is the canary.
# Only administrators log in to the builder.
builders:
  hosts:
    build-01:
      openshell_user: admin

desks:
  hosts:
    desk-01:
      openshell_user: ada
    desk-02:
      openshell_user: grace

research:
  hosts:
    gpu-01:
      openshell_user: alan

laptops:
  hosts:
    laptop-01:
      openshell_user: edsger
