# yaml-language-server: $schema=../../docs/goldtape.schema.json
version: 1
provider:
  base_url: http://127.0.0.1:8080/v1 # what ../support/serve.sh starts
  concurrency: 2
candidate:
  prompt: prompts/system.md
