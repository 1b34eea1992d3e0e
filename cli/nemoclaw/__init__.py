"""The `nemoclaw` command: a thin front end over the collection nemoclaw.fleet."""
