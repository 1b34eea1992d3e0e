---
- name: "Bundle: collect OpenShell's release and the runtime's packages"
  nemoclaw.fleet.openshell_bundle:
    dest: "{{ openshell_bundle_dir }}"
    mirror: "{{ openshell_mirror }}"
    cache_dir: "{{ openshell_cache_dir }}"
  become: true
