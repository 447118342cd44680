"""Groups of items that are not independent draws."""

import numpy as np
import polars as pl

from itemlint.tasks.warehouse.workspace import Workspace

# A passage that more than this share of the items have is the benchmark's instruction, and links none of them.
INSTRUCTION_SHARE = 0.5

_LINKS = """
with numbered as (
    select row_number() over (order by item_id) - 1 as place, passage, group_id
    from items left join duplicate_groups using (item_id)
)

select
    place,
    if(group_id is null, place, min(place) over (partition by group_id)) as twin,
    if(passage <> '' and count(*) over siblings <= ? * count(*) over (), min(place) over siblings, place) as sibling
from numbered
window siblings as (partition by passage)
"""


def item_clusters(workspace: Workspace) -> pl.DataFrame:
    """`item_id` and `cluster`. Items that a chain of shared passages or duplicates links have the same number."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = workspace.query(_LINKS, INSTRUCTION_SHARE).to_numpy()
    n = len(links)
    graph = coo_array((np.ones(2 * n), (links[:, 0].repeat(2), links[:, 1:].ravel())), shape=(n, n))
    item_ids = workspace.query("select item_id from items order by item_id")
    return item_ids.with_columns(cluster=connected_components(graph, directed=False)[1])
