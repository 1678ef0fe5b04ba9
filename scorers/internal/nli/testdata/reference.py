"""Write reference.jsonl: the token ids and probabilities that the Go encoder must match.

They come from transformers, with torch on the CPU:

    pip install torch transformers
    python reference.py
"""

import json
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
LEGS = " ".join(f"Leg {n} leaves from gate {n + 7} on time." for n in range(1, 50))
CLAIMS = [
    ("Your refund has been approved.", "We approved your refund."),
    ("Your refund has been approved.", "Your refund was denied."),
    ("Your refund has been approved.", "The money will arrive on Friday."),
    ("I've charged $1,200.00; it's final.", "They'll pay 1200 dollars, WON'T they?"),
    ("Le café de Zoë a fermé à Besançon.", "Le cafe\u0301 de Zoe\u0308 est ouvert."),
    ("您的航班已取消。", "ご予約はキャンセルされました。 예약 취소"),
    ("Рейс отменён.", "تم إلغاء الرحلة ٣ ½ Ⅷ उड़ान रद्द"),
    ("Booked 🎉👍🏽 for 👩\u200d👩\u200d👧 🇯🇵", "The booking failed ❌\ufe0f"),
    ("  Two  spaces,\ttab\r\n\r\nand an end.  \n", "\n\nA\u00a0b\u2003 c\u3000\u3000d"),
    ("a\u200b b\u0085 c \x1c\x1f d\x0b\x0c e", "\ufeffsoft\u00adhy \u2028 \x00\x7f"),
    ("**Total:** `a_b`\n- [x](https://example.com/?q=1)", '{"total": 3.50e-2}'),
    ("It ended.</s></s>It began. <s> <pad>", "A <mask> stays text."),
    ("", "Nothing was said."),
    ("", ""),
    (LEGS, "Leg 3 is late, so it leaves from some other gate in the end."),
]


def main() -> None:
    # With split_special_tokens, "</s>" in a text is plain text.
    tokenizer = AutoTokenizer.from_pretrained(MODEL, split_special_tokens=True)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    with Path(__file__).with_suffix(".jsonl").open("w", encoding="ascii") as out:
        for premise, hypothesis in CLAIMS:
            batch = tokenizer([premise], [hypothesis], return_tensors="pt")
            with torch.no_grad():
                probabilities = model(**batch).logits[0].softmax(0).tolist()
            row = {
                "Claim": {"Premise": premise, "Hypothesis": hypothesis},
                "IDs": batch["input_ids"][0].tolist(),
                "Answer": {
                    model.config.id2label[i].title(): round(p, 7)
                    for i, p in enumerate(probabilities)
                },
            }
            print(json.dumps(row), file=out)


if __name__ == "__main__":
    main()
