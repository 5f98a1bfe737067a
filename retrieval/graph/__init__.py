"""The graph of entities: paths, neighbourhoods and communities."""
