"""Facts that are in a store, or too many for one process: which of them a question needs, and how they divide."""
