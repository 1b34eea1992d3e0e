---
__openshell_plan: "{{ openshell_plan | default(__openshell_own_plan) }}"
__openshell_steps: "{{ __openshell_plan.host_steps }}"
