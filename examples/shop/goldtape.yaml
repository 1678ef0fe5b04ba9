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
  mail_reply:
    # Over MCP the mail is a tool with a result, so a reworded one would be off the tape.
    stubs: [{result: null}]
