"""Gets files into memory, from a path, the inbox or an upload. A bad one never stops the rest."""
