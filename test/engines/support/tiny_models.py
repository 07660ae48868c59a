"""Writes two models of random weights that SGLang and vLLM can load. Takes the folder that holds `tokenizer/`."""

import sys
from pathlib import Path

import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, Qwen3MoeConfig, Qwen3MoeForCausalLM

root = Path(sys.argv[1])
tokenizer = AutoTokenizer.from_pretrained(root / "tokenizer")
# Two heads allow TP2, and each must be at least 32 wide for vLLM's CPU backend.
shape = {
    "vocab_size": len(tokenizer),
    "hidden_size": 128,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 16384,
    "initializer_range": 0.2,
    "tie_word_embeddings": False,
    "bos_token_id": tokenizer.eos_token_id,
    "eos_token_id": tokenizer.eos_token_id,
}
experts = {"head_dim": 64, "num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 64}
# Only letters and digits are ever likely, so that every token is a whole character of the answer.
tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
likely = torch.tensor([[token.isascii() and token.isalnum()] for token in tokens])

torch.manual_seed(0)
models = {
    "dense": LlamaForCausalLM(LlamaConfig(**shape)),
    "moe": Qwen3MoeForCausalLM(Qwen3MoeConfig(**shape, **experts)),
}
for name, model in models.items():
    model.lm_head.weight.data = torch.randn_like(model.lm_head.weight) * 4 * likely
    model.to(torch.bfloat16).save_pretrained(root / name)
    tokenizer.save_pretrained(root / name)
