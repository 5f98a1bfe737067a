"""A claim's attribute and value, in a form that can be compared."""
