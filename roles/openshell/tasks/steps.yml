---
- name: "Account: create the owner"
  nemoclaw.fleet.openshell_host:
    step: account
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'account' in __openshell_steps"

- name: "Packages: install the container runtime and its tools"
  nemoclaw.fleet.openshell_host:
    step: packages
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
    mirror: "{{ openshell_mirror }}"
    cache_dir: "{{ openshell_cache_dir }}"
    proxy_credentials: "{{ openshell_proxy_credentials }}"
  become: true
  when: "'packages' in __openshell_steps"

- name: "Daemon: run Docker"
  nemoclaw.fleet.openshell_host:
    step: daemon
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'daemon' in __openshell_steps"

- name: "Access: let the owner run containers"
  nemoclaw.fleet.openshell_host:
    step: access
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'access' in __openshell_steps"

- name: "Podman: run the owner's Podman service"
  nemoclaw.fleet.openshell_host:
    step: podman
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'podman' in __openshell_steps"

- name: "Network: create the sandboxes' network"
  nemoclaw.fleet.openshell_host:
    step: network
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'network' in __openshell_steps"

- name: "Preflight: reach the host from a container"
  nemoclaw.fleet.openshell_host:
    step: probe
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
  become: true
  when:
    - "'release' in __openshell_steps"
    - not __openshell_plan.host.gateway_exists
    - "'container' not in __openshell_plan.host_spec.skip_checks"

- name: "Release: install OpenShell's programs as a set"
  nemoclaw.fleet.openshell_host:
    step: release
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
    mirror: "{{ openshell_mirror }}"
    cache_dir: "{{ openshell_cache_dir }}"
    proxy_credentials: "{{ openshell_proxy_credentials }}"
  become: true
  when: "'release' in __openshell_steps"

- name: "Adoption: turn off the package's user unit"
  nemoclaw.fleet.openshell_host:
    step: adoption
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'adoption' in __openshell_steps"

- name: "Certificates: create the gateway's keys"
  nemoclaw.fleet.openshell_host:
    step: certificates
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'certificates' in __openshell_steps"

- name: "Registration: point the owner's CLI at the gateway"
  nemoclaw.fleet.openshell_host:
    step: registration
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'registration' in __openshell_steps"

- name: "Gateway: run it as a service"
  nemoclaw.fleet.openshell_host:
    step: gateway
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
    proxy_credentials: "{{ openshell_proxy_credentials }}"
  become: true
  when: "'gateway' in __openshell_steps"

- name: "Ports: close them to other machines again"
  nemoclaw.fleet.openshell_host:
    step: ports
    spec: "{{ __openshell_plan.host_spec }}"
    host: "{{ __openshell_plan.host }}"
    planned: true
  become: true
  when: "'ports' in __openshell_steps"
