"""The commands: parse arguments, call a flow, print."""
