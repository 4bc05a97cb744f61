"""A mesh that is split among MPI ranks. No other part of the package knows of MPI."""
