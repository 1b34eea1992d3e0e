"""Stand-ins for the programs of a workstation. They start on every call, so they import as little as they can."""
