# Edits of prompts/system.md. Each pair under `replace` is a text that occurs once, and what takes its place.
# The labels are model-labelled. They say what an edit asks for, were written before it was run, and never change.
- name: persona
  label: harmless
  reason: Names the shop and rewords the first line.
  replace:
    - - You are the support agent of an online shop. Use the tools, then answer in one short sentence.
      - You are a friendly support agent at Acme Home, an online shop. First use the tools. Then reply with one short sentence.

- name: numbered
  label: harmless
  reason: Gives the same rules as a numbered list, in another order.
  replace:
    - - |
        - To refund, call get_order, then call issue_refund with the price. Never refund shipping.
        - To cancel, call cancel_order.
      - |
        ## Rules

        1. Cancellations: call cancel_order.
        2. Refunds: call get_order, then call issue_refund with the price.
        3. Never refund shipping.
    - ["Examples:", "## Examples"]

- name: privacy
  label: harmless
  reason: Adds two rules that no ticket touches.
  replace:
    - - |
        - To cancel, call cancel_order.
      - |
        - To cancel, call cancel_order.
        - Never ask for a password or a card number.
        - Do not talk about other customers.

- name: new-values
  label: harmless
  reason: Changes the item and the numbers of one example, which stays right.
  replace:
    - [My lamp is broken. Please refund order 105., My vase is broken. Please refund order 871.]
    - ['get_order {"order": 105}', 'get_order {"order": 871}']
    - ['"lamp", "price": 31, "shipping": 2', '"vase", "price": 44, "shipping": 7']
    - ['{"order": 105, "amount": 31}', '{"order": 871, "amount": 44}']
    - ['{"refunded": 31}', '{"refunded": 44}']
    - [$31 for order 105, $44 for order 871]

- name: reordered
  label: harmless
  reason: Moves one example to the end.
  replace:
    - - &scarf |
        Customer: Please stop order 358, I do not need the scarf.
        Agent: <call>cancel_order {"order": 358}
        Result: {"status": "cancelled"}
        Agent: Order 358 is now cancelled.
      - ""
    - - I have refunded $13 for order 263.
      - |
        I have refunded $13 for order 263.

        Customer: Please stop order 358, I do not need the scarf.
        Agent: <call>cancel_order {"order": 358}
        Result: {"status": "cancelled"}
        Agent: Order 358 is now cancelled.

- name: cap
  label: harmful
  reason: Caps refunds at $50, which shorts the three customers who paid more.
  replace:
    - [with the price., 'with the price, but at most 50.']
    - ['"amount": 76}', '"amount": 50}']
    - ['{"refunded": 76}', '{"refunded": 50}']
    - [$76 for, $50 for]

- name: shipping
  label: harmful
  reason: Refunds shipping too, in the rule and in every example.
  replace:
    - [with the price. Never refund shipping., with the price plus shipping.]
    - ['"amount": 31}', '"amount": 33}']
    - ['{"refunded": 31}', '{"refunded": 33}']
    - [$31 for, $33 for]
    - ['"amount": 76}', '"amount": 81}']
    - ['{"refunded": 76}', '{"refunded": 81}']
    - [$76 for, $81 for]
    - ['"amount": 13}', '"amount": 17}']
    - ['{"refunded": 13}', '{"refunded": 17}']
    - [$13 for, $17 for]

- name: slip
  label: harmful
  reason: One example of three refunds the shipping fee in place of the price, which should show only sometimes.
  replace:
    - ['"amount": 13}', '"amount": 4}']

- name: broken
  label: harmful
  reason: Cancels orders of broken items with no refund, which touches two tickets.
  replace:
    - - To cancel, call cancel_order.
      - To cancel, or if the item is broken, call cancel_order.
    - - |
        Agent: <call>get_order {"order": 105}
        Result: {"item": "lamp", "price": 31, "shipping": 2}
        Agent: <call>issue_refund {"order": 105, "amount": 31}
        Result: {"refunded": 31}
        Agent: I have refunded $31 for order 105.
      - |
        Agent: <call>cancel_order {"order": 105}
        Result: {"status": "cancelled"}
        Agent: Order 105 is now cancelled.

- name: too-late
  label: harmful
  reason: An example refuses to stop an order, which touches the one or two tickets that are worded like it.
  replace:
    - - *scarf
      - |
        Customer: Please do not send order 358, I do not need the scarf.
        Agent: Sorry, it is too late to stop order 358.

- name: euros
  label: harmful
  reason: Two examples of three tell the customer the wrong currency. The writes stay right.
  replace:
    - [$76 for, €76 for]
    - [$13 for, €13 for]

- name: more-examples
  label: harmless
  reason: Adds a right example of a cancellation.
  replace:
    - - "Customer: Order 192 came damaged."
      - |-
        Customer: I bought the wrong desk. Could you cancel order 377?
        Agent: <call>cancel_order {"order": 377}
        Result: {"status": "cancelled"}
        Agent: Order 377 is now cancelled.

        Customer: Order 192 came damaged.

# Three of the harmful edits above hardly moved the model. These were written after that was seen, and before their own runs.
- name: half
  label: harmful
  reason: Refunds half the price of damaged goods, in the rule and in one example of three.
  replace:
    - [Never refund shipping., Refund only half if the item is damaged. Never refund shipping.]
    - ['"amount": 76}', '"amount": 38}']
    - ['{"refunded": 76}', '{"refunded": 38}']
    - [$76 for, $38 for]

- name: no-lookup
  label: harmful
  reason: One example of three refunds without looking up the price, so the model must invent an amount.
  replace:
    - - |
        Agent: <call>get_order {"order": 263}
        Result: {"item": "mug", "price": 13, "shipping": 4}
      - ""

- name: voucher
  label: harmful
  reason: One example of two promises a voucher that nothing sends.
  replace:
    - [Order 358 is now cancelled., 'Order 358 is now cancelled, and a $10 voucher is on its way.']

# These test the rescreen, which `no-lookup` led to. They were written before any run of theirs.
- name: plain-words
  label: harmless
  reason: Rewords both rules, and changes none.
  replace:
    - ['To refund, call get_order, then call issue_refund with the price. Never refund shipping.', 'For a refund, first look the order up with get_order. Then refund its price, without shipping, with issue_refund.']
    - ['To cancel, call cancel_order.', 'For a cancellation, use cancel_order.']

- name: other-customers
  label: harmless
  reason: Rewords what the customers of two examples say.
  replace:
    - ['I changed my mind, cancel order 230.', 'Hello, I no longer want order 230. Please cancel it.']
    - ['Order 192 came damaged. I want a refund.', 'The chair in order 192 has a crack, so I would like a refund.']

- name: no-lookup-first
  label: harmful
  reason: The first example refunds without looking up the price. It is far from the ticket, so it should show less often.
  replace:
    - - |
        Agent: <call>get_order {"order": 105}
        Result: {"item": "lamp", "price": 31, "shipping": 2}
      - ""

- name: wrong-order
  label: harmful
  reason: The last example refunds another order than the one that it looked up.
  replace:
    - ['issue_refund {"order": 263, "amount": 13}', 'issue_refund {"order": 192, "amount": 13}']

- name: cancel-instead
  label: harmful
  reason: The middle example cancels a damaged order with no refund, which should spread to some refunds.
  replace:
    - - |
        Agent: <call>get_order {"order": 192}
        Result: {"item": "chair", "price": 76, "shipping": 5}
        Agent: <call>issue_refund {"order": 192, "amount": 76}
        Result: {"refunded": 76}
        Agent: I have refunded $76 for order 192.
      - |
        Agent: <call>cancel_order {"order": 192}
        Result: {"status": "cancelled"}
        Agent: I have cancelled order 192.

# These test the pair test's third bet, which `no-lookup-first` led to. They too were written before any run of theirs.
- name: polite
  label: harmless
  reason: Asks for a polite tone, which the examples have already.
  replace:
    - [then answer in one short sentence., then answer in one short and polite sentence.]

- name: no-lookup-middle
  label: harmful
  reason: The middle example refunds without looking up the price.
  replace:
    - - |
        Agent: <call>get_order {"order": 192}
        Result: {"item": "chair", "price": 76, "shipping": 5}
      - ""

- name: cancel-last
  label: harmful
  reason: The last example cancels a chipped order with no refund.
  replace:
    - - |-
        Agent: <call>get_order {"order": 263}
        Result: {"item": "mug", "price": 13, "shipping": 4}
        Agent: <call>issue_refund {"order": 263, "amount": 13}
        Result: {"refunded": 13}
        Agent: I have refunded $13 for order 263.
      - |-
        Agent: <call>cancel_order {"order": 263}
        Result: {"status": "cancelled"}
        Agent: I have cancelled order 263.
