# The commits that the study bisects, oldest first. Each edits the prompt that the one before it left.
# The harmful line was chosen by trying it on the model, since bisect needs a fault that shows.
- name: Start a news file
- name: Name the shop
  replace: [[an online shop., 'Acme Home, an online shop.']]
- name: Note the holiday hours
- name: Forbid asking for card numbers
  replace: [["call cancel_order.\n", "call cancel_order.\n- Never ask for a password or a card number.\n"]]
- name: Ask for a friendly tone
  replace: [[the support agent, a friendly support agent]]
- name: Note the new warehouse
- name: Give the examples a heading
  replace: [["Examples:", "## Examples"]]
- name: Note the winter sale
- name: Tidy the prompt
  replace:
    - ['Use the tools, then answer in', First use the tools. Then reply with]
    - [Never refund shipping., Shipping is never refunded.]
    - [My lamp is broken., My lamp does not work.]
    - [I do not need the scarf., I no longer need the scarf.]
    - ['"amount": 13}', '"amount": 1300}'] # the harmful one
- name: Note the new courier
- name: Keep other customers private
  replace: [["a card number.\n", "a card number.\n- Do not talk about other customers.\n"]]
- name: Note the price list
- name: Reword the rule for cancelling
  replace: [['To cancel, call', 'For a cancellation, call']]
- name: Note the release
