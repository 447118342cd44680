"""The config file's model, a section a module. `root.Config` is the whole file."""
