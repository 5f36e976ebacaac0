"""What inline code would do to files, as far as the code spells its paths out."""
