"""Reading benchmarks, predictions and labels."""
