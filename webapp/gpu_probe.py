"""Prints, as JSON, why the GPU cannot be used, or null. It is a process of its own, so that a worker stays small."""

import json

from models_ml.neural.devices import why_no_gpu

if __name__ == "__main__":
    print(json.dumps(why_no_gpu()))
