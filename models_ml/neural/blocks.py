"""Where blocks were at the release."""

from models_ml.tagging.blocks import BLOCK_TOKENS, Block, blocks_of, recased

__all__ = ["BLOCK_TOKENS", "Block", "blocks_of", "recased"]
