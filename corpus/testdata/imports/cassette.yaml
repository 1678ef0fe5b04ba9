interactions:
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    body: '{"model":"stand-in","messages":[{"role":"user","content":"Où est 7?"}]}'
    headers:
      content-type:
      - application/json
  response:
    status:
      code: 200
    body:
      string: '{"choices":[{"message":{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"find","arguments":"{\"id\":7}"}}]},"finish_reason":"stop"}]}'
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    parsed_body:
      model: stand-in
      temperature: 0.5
      stream: true
      messages:
      - role: user
        content: Hello
  response:
    status:
      code: 200
    body:
      string: |+
        data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}

        data: [DONE]

version: 1
