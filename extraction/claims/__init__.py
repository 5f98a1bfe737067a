"""What facts claim, as read by rules. `reader.py` is the way in."""
