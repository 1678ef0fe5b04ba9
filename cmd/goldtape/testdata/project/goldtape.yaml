version: 1
candidate:
  prompt: system.md
