"""Draws the next token of each sequence from its k likeliest, as one CUDA graph.

python3 examples/top_k_sampling.py
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import torch

import jitprim

SEQUENCES, VOCABULARY, K, TEMPERATURE, DRAWS = 8, 128_256, 50, 0.8, 4000


def sample(logits: Any, k: int, temperature: float) -> Any:
    """`logits` is [sequences, vocabulary]. Gives a token for each sequence."""
    best, tokens = jitprim.top_k(logits, k)
    chances = jitprim.softmax(jitprim.map(best, lambda logit: logit.astype("float32") / temperature))
    running = jitprim.scan(chances, axis=-1)
    draws = torch.rand(len(logits), 1, device=logits.device) * running[:, -1:]
    reached = jitprim.map({"running": running, "draw": draws}, lambda place: place.running >= place.draw)
    return tokens.gather(1, jitprim.argmax(reached, axis=-1, keepdims=True))


def sample_in_pytorch(logits: Any, k: int, temperature: float) -> Any:
    best, tokens = logits.topk(k)
    running = (best.float() / temperature).softmax(-1).cumsum(-1)
    draws = torch.rand(len(logits), 1, device=logits.device) * running[:, -1:]
    return tokens.gather(1, torch.searchsorted(running, draws))


def captured(step: Callable[[], Any]) -> Callable[[], Any]:
    """Each replay reads what the step's inputs hold then, and draws new random numbers."""
    step()  # The first call compiles, which must happen before the capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = step()

    def replay() -> Any:
        graph.replay()
        return result

    return replay


def check(step: Callable[[], Any], logits: Any, k: int, temperature: float, draws: int) -> None:
    """Only the best k tokens are drawn, and each about as often as its chance says."""
    tokens = torch.cat([step().clone() for _ in range(draws)], dim=1)
    best, places = logits.topk(k)
    counts = (tokens[:, None, :] == places[:, :, None]).sum(-1)
    expected = draws * (best.double() / temperature).softmax(-1)
    assert counts.sum() == tokens.numel(), "a token outside the best k was drawn"
    assert ((counts - expected).abs() < 5 * expected.sqrt() + 3).all(), "the draws do not follow the chances"


def microseconds(step: Callable[[], Any]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(DRAWS):
        step()
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / DRAWS


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This example needs a GPU, and a PyTorch that can use it.")
    torch.manual_seed(0)
    logits = torch.zeros(SEQUENCES, VOCABULARY, device="cuda")
    ours = captured(lambda: sample(logits, K, TEMPERATURE))
    theirs = captured(lambda: sample_in_pytorch(logits, K, TEMPERATURE))
    logits.normal_(std=3)
    check(ours, logits, K, TEMPERATURE, DRAWS)
    print(f"{DRAWS} replays follow the chances of the best {K} of {VOCABULARY:,} tokens, for {SEQUENCES} sequences.")
    print(f"A replay takes {microseconds(ours):.1f} µs, and {microseconds(theirs):.1f} µs with PyTorch's functions.")
