"""What several ready-made hooks share: work trees, child processes, state files and change tracking."""
