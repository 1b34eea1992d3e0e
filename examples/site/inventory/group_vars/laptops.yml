---
nemoclaw_presets: [github]
