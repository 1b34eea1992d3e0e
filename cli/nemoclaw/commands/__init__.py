"""The verbs. main.py imports a file only when one of its verbs is called."""
