version: 1
text: tolerance
candidate:
  prompt: system.md
