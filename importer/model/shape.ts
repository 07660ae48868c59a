/** A model's layers, heads and experts. */
import type { Cache } from '../../dsl/schema/model.js';
import { Config, fieldsOf } from './config.js';

export interface Shape {
  readonly layers: number;
  readonly hidden: number;
  readonly heads: number;
  readonly kvHeads: number;
  readonly headSize: number;
  readonly latentRank?: number;
  readonly experts?: number;
  readonly expertWidth?: number;
  readonly linear?: NonNullable<Cache['linear']>;
}

export const countOf = (list: readonly unknown[] | undefined, test: (item: unknown) => unknown): number =>
  list?.filter(test).length ?? 0;

function linearOf(config: Config, all: number): Shape['linear'] {
  const nested = new Config(fieldsOf(config.fields.linear_attn_config), 'linear_attn_config');
  const types = config.list('layer_types');
  const full = Math.floor(all / (config.count('full_attention_interval') ?? 1));
  const layers =
    nested.list('kda_layers')?.length ?? (types ? countOf(types, (type) => type === 'linear_attention') : all - full);
  const heads = nested.count('num_heads') ?? config.count('linear_num_value_heads');
  const size = nested.count('head_dim') ?? config.count('linear_value_head_dim');
  return layers && heads && size ? { layers, heads, size } : undefined;
}

export function shapeOf(config: Config): Shape {
  const layers =
    config.list('layers_block_type')?.length ?? config.need('num_hidden_layers', 'n_layer', 'n_layers', 'num_layers');
  const hidden = config.need('hidden_size', 'n_embd', 'd_model');
  const heads = config.need('num_attention_heads', 'n_head', 'n_heads');
  const experts = config.count('n_routed_experts', 'num_local_experts', 'num_experts', 'moe_num_experts');
  const kvHeads = config.count('num_key_value_heads', 'num_kv_heads', 'multi_query_group_num');
  return {
    layers,
    hidden,
    heads,
    kvHeads: kvHeads ?? (config.fields.multi_query ? 1 : heads),
    headSize: config.count('head_dim') ?? Math.floor(hidden / heads),
    latentRank: config.count('kv_lora_rank'),
    experts,
    expertWidth: experts && config.count('moe_intermediate_size', 'expert_ffn_hidden_size', 'intermediate_size'),
    linear: linearOf(config, layers),
  };
}

/** The field, if it describes layers that are not attention and a feed-forward block of one size. */
export function strangeLayers(config: Config, { linear }: Shape): string | undefined {
  const known = new RegExp(`^(full|sliding|chunked|deepseek_sparse${linear ? '|linear' : ''})_attention$`);
  if (countOf(config.list('layer_types'), (type) => !known.test(String(type)))) return 'layer_types';
  if (countOf(config.list('attn_type_list'), (type) => type !== 1)) return 'attn_type_list';
  if (config.fields.full_attention_interval && !linear) return 'full_attention_interval';
  return config.find(
    /^(hybrid_override_pattern|layers_block_type|block_configs|mamba_d_|ssm_|engram|kv_source|is_encoder_decoder)/,
  );
}

/** As engines derive it: the trained length, stretched by any RoPE scaling that it does not already count. */
export function contextOf(config: Config): number | undefined {
  const trained = config.count('max_position_embeddings', 'n_positions', 'max_seq_len', 'seq_length');
  const rope = fieldsOf(config.fields.rope_scaling ?? config.fields.rope_parameters);
  const type = String(rope.rope_type ?? rope.type);
  const stretches = /^(yarn|linear|dynamic)$/.test(type) && !/gemma/.test(String(config.fields.model_type));
  const base = (type === 'yarn' && Number(rope.original_max_position_embeddings)) || trained;
  return trained && Math.max(trained, (stretches && Math.floor(Number(base) * Number(rope.factor))) || 0);
}
