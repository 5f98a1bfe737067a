"""How people sign in with a browser, and what their session may do."""
