"""Types of command-line values."""

import argparse
import math
import re

MOST_RANKS = 1 << 20


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()) or not 1 <= int(text) <= MOST_RANKS:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to {MOST_RANKS}")
    return int(text)


def items(text: str) -> list[str]:
    words = [word.strip() for word in text.split(",")]
    if "" in words:
        raise argparse.ArgumentTypeError(f"'{text}' has an empty item")
    return list(dict.fromkeys(words))


def rank_list(text: str) -> list[int]:
    return sorted({count(word) for word in items(text)})


def seconds(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError
    return float(text)


def rate(text: str) -> float:
    if seconds(text) == 0:
        raise ValueError
    return float(text)


def add_network(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--latency-us", type=seconds, metavar="X", help="of a message, for the projection [10]")
    add("--bandwidth-gbs", type=rate, metavar="X", help="per GPU, for the projection [25]")
