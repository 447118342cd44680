"""Prefect flows, each readable as the list of its steps."""

import logging

# Progress is logged at this level, to the terminal and to the flow run's page.
logging.getLogger("itemlint").setLevel(logging.INFO)
