"""These modules hold users' projects while the server runs; `storage` has their form on disk."""
