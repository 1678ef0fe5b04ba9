"""Measure embedding cosine as a scorer, for the comparison in docs/explanation/evidence.md.

    pip install onnxruntime 'tokenizers<1' huggingface_hub numpy
    python scorers/testdata/cosine.py PAIRS.jsonl...

Each line has "golden", "candidate" and "same". The threshold is the best one for the very
pairs that it is measured on, which flatters cosine.
"""

import hashlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

# An ONNX copy of sentence-transformers/all-MiniLM-L6-v2, which reads 256 tokens.
MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class Embedder:
    """Mean-pooled, unit-length sentence vectors."""

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        weights = hf_hub_download(MODEL, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(weights)

    def embed(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def cosine(self, a: str, b: str) -> float:
        return float(self.embed(a) @ self.embed(b))


def report(name: str, scored: list[tuple[float, bool]]) -> None:
    right, threshold = max(
        (sum((cosine >= t) == same for cosine, same in scored), t) for t, _ in scored
    )
    print(f"{name}: {right / len(scored):.1%} of {len(scored)} at {threshold:.3f}")


def main() -> None:
    embedder = Embedder()
    for path in sys.argv[1:]:
        with Path(path).open(encoding="utf-8") as lines:
            pairs = [json.loads(line) for line in lines]
        start = time.perf_counter()
        scored = [
            (embedder.cosine(p["golden"], p["candidate"]), p["same"]) for p in pairs
        ]
        print(f"{path}: {len(pairs) / (time.perf_counter() - start):.0f} pairs/s")
        report("  all", scored)
        # The same split as in accuracy_test.go.
        halves = [hashlib.sha256(p["golden"].encode()).digest()[0] % 2 for p in pairs]
        report("  held-out", [s for s, h in zip(scored, halves, strict=True) if h])


if __name__ == "__main__":
    main()
