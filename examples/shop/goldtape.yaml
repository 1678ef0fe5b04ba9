version: 1
provider:
  base_url: http://127.0.0.1:8080/v1
agent:
  # Or [node, typescript/agent.mjs], or [./shop] after `go build -o shop ./go`.
  command: [python3, python/agent.py]
text: tolerance
tool_errors: ^Error
tools:
  get_product: {effect: read}
  charge: {effect: write}
