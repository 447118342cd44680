"""The scan of a training corpus: shards are read in blocks, seeds find candidates, alignment confirms them."""
