"""What most reports are made of: frames, source positions, symbols and signals."""
