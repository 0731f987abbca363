"""What people say about the entities of a whole document."""
