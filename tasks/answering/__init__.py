"""Having the models of the config answer a benchmark."""
