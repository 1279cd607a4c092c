"""What a visitor's browser sees: the paste page and the registry."""
