"""Find why a hook will not work, without running anything."""
