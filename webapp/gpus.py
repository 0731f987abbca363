"""This machine's GPUs, found without loading torch into the process that asks."""

import json
import os
import re
import subprocess
import sys
from typing import NamedTuple

CPU = "cpu"
_SECONDS_TO_LIST, _SECONDS_TO_TRY = 30, 180
_CARD = re.compile(r"GPU (?P<index>\d+): (?P<name>.+) \(UUID: (?P<uuid>GPU-[^)]+)\)")
_SLICE = re.compile(r"\s+MIG (?P<profile>\S+)\s+Device\s+\d+: \(UUID: (?P<uuid>MIG-[^)]+)\)")


class Gpu(NamedTuple):
    """A whole card, or a slice of one that MIG has divided."""

    uuid: str
    name: str
    card_index: str
    card_uuid: str


def visible_gpus() -> dict[str, str]:
    """Their names, by what CUDA_VISIBLE_DEVICES takes, in that variable's order."""
    gpus, allowed = _listed(), os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is None:
        return {gpu.uuid: gpu.name for gpu in gpus}
    visible: dict[str, str] = {}
    for identifier in (part.strip() for part in allowed.split(",")):
        if not (named := _named_by(identifier, gpus)):
            break  # as CUDA does, which is why "-1" hides them all
        visible |= named
    return visible


def _listed() -> list[Gpu]:
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=_SECONDS_TO_LIST).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    cards: list[Gpu] = []
    slices: dict[Gpu, list[Gpu]] = {}
    for line in listing.splitlines():
        if found := _CARD.match(line):
            cards.append(Gpu(found["uuid"], found["name"], found["index"], found["uuid"]))
        elif cards and (found := _SLICE.match(line)):
            card = cards[-1]
            part = card._replace(uuid=found["uuid"], name=f"{card.name}, MIG {found['profile']}")
            slices.setdefault(card, []).append(part)
    return [gpu for card in cards for gpu in slices.get(card, [card])]


def _named_by(identifier: str, gpus: list[Gpu]) -> dict[str, str]:
    """By a card's index, or by enough of a UUID to tell it from the others."""
    if identifier.startswith("MIG-GPU-"):  # a slice in the older form, MIG-GPU-uuid/instance/instance
        card = identifier.removeprefix("MIG-").partition("/")[0]
        names = [gpu.name.partition(", MIG")[0] for gpu in gpus if gpu.card_uuid == card]
        return {identifier: f"{names[0]}, MIG"} if names else {}
    if identifier.startswith("MIG-"):
        matches = [gpu for gpu in gpus if gpu.uuid.startswith(identifier)]
        is_clear = len(matches) == 1
    elif identifier.startswith("GPU-"):
        matches = [gpu for gpu in gpus if gpu.card_uuid.startswith(identifier)]
        is_clear = len({gpu.card_uuid for gpu in matches}) == 1
    else:
        matches, is_clear = [gpu for gpu in gpus if gpu.card_index == identifier], True
    return {gpu.uuid: gpu.name for gpu in matches} if is_clear else {}


def device_in_use() -> tuple[str, str | None]:
    """The name of what a training here would run on; and, if that is not the GPU that is here, why."""
    if (name := next(iter(visible_gpus().values()), None)) is None:
        return CPU, None
    command = [sys.executable, "-P", "-m", "webapp.gpu_probe"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS_TO_TRY, check=True)
    except subprocess.SubprocessError:
        return name, None  # nothing was learned. Each job tries it again, and its report says what it used
    fault = json.loads(answer.stdout.splitlines()[-1])
    return (CPU, f"{name} cannot be used: {fault}") if fault else (name, None)
