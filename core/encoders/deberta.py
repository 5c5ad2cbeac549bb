"""DeBERTa's attention with its position projections computed once, for inference."""

import math
from typing import Any

import torch
from torch import nn


class CachedPositionAttention(nn.Module):
    """Gives the stock layer's result.

    The stock layer projects all 512 relative positions again for every batch, and scores
    every token against all of them. This one keeps the projections and scores only the
    distances that the batch has.
    """

    position_keys: torch.Tensor
    position_queries: torch.Tensor

    def __init__(self, stock: Any, positions: torch.Tensor) -> None:
        super().__init__()
        self.heads: int = stock.num_attention_heads
        self.span: int = stock.pos_ebd_size
        self.query, self.key, self.value = stock.query_proj, stock.key_proj, stock.value_proj
        # Three terms are summed: content to content, to position, and from position.
        self.scale = 1 / math.sqrt(3 * stock.attention_head_size)
        table = positions[: 2 * self.span].unsqueeze(0)
        self.register_buffer("position_keys", self._by_head(self.key(table)) * self.scale)
        self.register_buffer("position_queries", self._by_head(self.query(table)) * self.scale)

    def _by_head(self, states: torch.Tensor) -> torch.Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def _against(
        self, states: torch.Tensor, table: torch.Tensor, distances: torch.Tensor
    ) -> torch.Tensor:
        rows = (distances + self.span).clamp(0, 2 * self.span - 1)
        first, last = int(rows.min()), int(rows.max())
        scores = states @ table[:, :, first : last + 1].transpose(-1, -2)
        return scores.gather(-1, (rows - first).expand(*states.shape[:2], -1, -1))

    def forward(
        self,
        states: torch.Tensor,
        mask: torch.Tensor,
        *_: object,
        relative_pos: torch.Tensor,
        **__: object,
    ) -> tuple[torch.Tensor, None]:
        query, key, value = (self._by_head(f(states)) for f in (self.query, self.key, self.value))
        bias = self._against(query, self.position_keys, relative_pos)
        bias += self._against(key, self.position_queries, -relative_pos).transpose(-1, -2)
        bias.masked_fill_(~mask.bool(), torch.finfo(bias.dtype).min)
        mixed = nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask=bias, scale=self.scale
        )
        return mixed.transpose(1, 2).flatten(2), None


def cache_positions(model: Any) -> None:
    """Speeds up a DeBERTa-v3 model in place, and leaves any other model alone."""
    config = model.config
    if not (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
    ):
        return
    encoder = model.base_model.encoder
    with torch.no_grad():
        positions = encoder.get_rel_embedding()
        for layer in encoder.layer:
            layer.attention.self = CachedPositionAttention(layer.attention.self, positions)
