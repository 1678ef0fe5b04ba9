as-recorded: {}
half-price:
  patch:
    "1.1": [{op: replace, path: /discount_percent, value: 50}]
  set:
    charge: {charged_cents: 2000}
