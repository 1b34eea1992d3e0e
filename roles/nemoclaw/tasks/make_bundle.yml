---
- name: Make the bundle
  when: not ansible_check_mode
  block:
    - name: Ask for the architecture
      ansible.builtin.command: uname -m
      changed_when: false
      register: __nemoclaw_uname

    - name: "Bundle: the blueprint"
      nemoclaw.fleet.nemoclaw_bundle:
        state: started
        architecture: "{{ __nemoclaw_uname.stdout }}"
      register: __nemoclaw_started

    - name: "Bundle: OpenShell and the runtime"
      ansible.builtin.include_role:
        name: nemoclaw.fleet.openshell
        tasks_from: bundle
      vars:
        openshell_bundle_dir: "{{ __nemoclaw_started.folder }}"

    - name: "Bundle: the image"
      become: true
      vars:
        ansible_become_user: root
      nemoclaw.fleet.nemoclaw_image:
        purpose: bundle
        architecture: "{{ __nemoclaw_uname.stdout }}"

    - name: "Bundle: seal it" # noqa: run-once[task]
      nemoclaw.fleet.nemoclaw_bundle:
        state: sealed
      run_once: true
      register: __nemoclaw_sealed

    - name: Say what the offline inventory needs # noqa: run-once[task]
      ansible.builtin.debug:
        msg:
          nemoclaw_bundle: "{{ __nemoclaw_sealed.folder }}"
          nemoclaw_bundle_digest: "{{ __nemoclaw_sealed.digest }}"
      run_once: true
