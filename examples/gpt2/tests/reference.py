"""Prints what Hugging Face's own GPT-2 makes of a prompt, as the JSON in reference.json.

pip install torch transformers
python reference.py > reference.json
"""

import json

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"
PROMPT = "The café near the river is"
TOKENS = 6
# The logits of one token in so many are kept.
STEP = 499


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float64)
    prompt = tokenizer(PROMPT).input_ids
    tokens: list[int] = []
    for _ in range(TOKENS):
        logits = model(torch.tensor([prompt + tokens])).logits[0, -1]
        tokens.append(int(logits.argmax()))
    result = {
        "model": MODEL,
        "prompt": prompt,
        "tokens": tokens,
        "text": [PROMPT, tokenizer.decode(tokens)],
        "step": STEP,
        "last_logits": [round(logit, 4) for logit in logits[::STEP].tolist()],
    }
    print(json.dumps(result, ensure_ascii=False))


if __name__ == "__main__":
    main()
