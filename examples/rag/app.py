"""Answers a ferry passenger's question from the best passage in documents/.

It talks to the Chat Completions server at OPENAI_BASE_URL, by default ../support/serve.sh.
"""

import argparse
import json
import os
import re
import sys
from pathlib import Path
from urllib.request import Request, urlopen

HERE = Path(__file__).parent
SETTINGS = {
    "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "temperature": 0.5,
    "max_tokens": 90,
}


def stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z]+", text.lower())}


def retrieve(question: str) -> str:
    """Return the paragraph that shares the most with the question. Rare words count most."""
    passages = {
        paragraph.strip(): stems(paragraph)
        for path in sorted(HERE.glob("documents/*.md"))
        for paragraph in path.read_text(encoding="utf-8").split("\n\n")
        if not paragraph.startswith("#")
    }

    def score(passage: str) -> float:
        shared = sorted(passages[passage] & stems(question))
        return sum(1 / sum(s in other for other in passages.values()) for s in shared)

    best = max(passages, key=score)
    if not score(best):
        sys.exit("no passage shares a word with the question")
    return best


def answer(question: str) -> str:
    system = (HERE / "prompts" / "system.md").read_text(encoding="utf-8").strip()
    messages = [
        {"role": "system", "content": system},
        {"role": "user", "content": f"{question} Passage: {retrieve(question)}"},
    ]
    server = os.environ.get("OPENAI_BASE_URL") or "http://127.0.0.1:8080/v1"
    request = Request(
        server.rstrip("/") + "/chat/completions",
        json.dumps(SETTINGS | {"messages": messages}).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        with urlopen(request, timeout=300) as response:
            return str(json.load(response)["choices"][0]["message"]["content"])
    except OSError as error:
        sys.exit(f"{server}: {error}. Is ../support/serve.sh running?")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument(
        "--expect",
        nargs="+",
        default=[],
        metavar="TEXT",
        help="fail unless the answer holds each TEXT",
    )
    args = parser.parse_args()

    text = answer(args.question)
    print(text)
    if lacking := [fact for fact in args.expect if fact not in text]:
        sys.exit(f"the answer lacks {lacking}")


if __name__ == "__main__":
    main()
