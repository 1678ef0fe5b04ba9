version: 1
text: tolerance
candidate:
  prompt: system.md
tools:
  get_order: {effect: read}
