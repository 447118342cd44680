"""A folder per stage. Only each folder's `task.py` imports Prefect."""
