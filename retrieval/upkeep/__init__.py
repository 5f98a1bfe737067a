"""What use and age make of a memory: heat, fading, repeats and lessons."""
