"""The checks, a folder per family. A module that defines `CHECK` is found and run."""
