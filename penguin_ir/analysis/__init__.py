"""Questions about a function that leave it unchanged."""
