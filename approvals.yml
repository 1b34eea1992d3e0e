---
- name: Answer the agents' requests
  ansible.builtin.import_playbook: playbooks/approvals.yml
