---
# These owners have sudo, so Docker gives them nothing new.
nemoclaw_presets: [github]
