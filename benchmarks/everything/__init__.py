"""Times every feature through Python, the command and HTTP, on a small input and on ten times as much."""
