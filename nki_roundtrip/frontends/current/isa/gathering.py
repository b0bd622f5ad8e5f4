"""Instructions that combine or compact what they move."""
