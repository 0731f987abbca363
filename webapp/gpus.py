"""This machine's GPUs, found without loading torch."""

import os
import shutil
import subprocess


def visible_gpus() -> dict[str, str]:
    """Their names, by what CUDA_VISIBLE_DEVICES takes."""
    if not shutil.which("nvidia-smi"):
        return {}
    query = ["nvidia-smi", "--query-gpu=index,uuid,name", "--format=csv,noheader"]
    result = subprocess.run(query, capture_output=True, text=True)
    found = [line.split(", ", 2) for line in result.stdout.splitlines()] if result.returncode == 0 else []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    return {uuid: name for index, uuid, name in found if allowed is None or {index, uuid} & set(allowed.split(","))}
