"""The networks. These two variables are set here because torch reads its own once, as it is imported."""

import os

# On a GPU, transformers would fetch compiled code from the hub and run it.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
# On a GPU, torch would give some products in KAWR's backward pass to Triton, which needs a C compiler.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
