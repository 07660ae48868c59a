import type { Cache } from '../../dsl/schema/model.js';
import { type Config, fieldsOf } from './config.js';
import { countOf, type Shape } from './shape.js';

/** DeepSeek-V4's bytes for a row, for its index, and for the state of a layer that compresses by 4. */
const v4 = { row: 584, index: 132, state: 640 };

function compressed(ratios: readonly unknown[], { layers, headSize }: Shape): Cache | string {
  const at = (ratio: number): number => countOf(ratios.slice(0, layers), (each) => each === ratio);
  if (headSize !== 512 || at(0) + at(4) + at(128) !== layers || at(0) === layers) return 'compress_ratios';
  const bytes = Math.floor((at(4) * (v4.row + v4.index)) / 4 + (at(128) * v4.row) / 128);
  return { kind: 'compressed', layers, bytes, windowBytes: layers * v4.row + at(4) * v4.state };
}

function indexOf(config: Config, { layers }: Shape): Cache['index'] {
  const size = config.count('index_head_dim');
  const types = config.list('indexer_types');
  if (size) return { layers: types ? countOf(types, (type) => type === 'full') : layers, size };
  const { sparse_index_dim: dim, sparse_attention_freq: used } = fieldsOf(config.fields.sparse_attention_config);
  return typeof dim === 'number' && Array.isArray(used) ? { layers: countOf(used, Boolean), size: dim } : undefined;
}

/** Or the field that says that tokens are kept in some other way. */
export function cacheOf(config: Config, shape: Shape): Cache | string {
  const ratios = config.list('compress_ratios');
  if (ratios) return compressed(ratios, shape);
  const types = config.list('layer_types')?.slice(0, shape.layers);
  const tokens = config.fields.use_sliding_window === false ? undefined : config.count('sliding_window');
  const windowed = countOf(types, (type) => type === 'sliding_attention');
  const layers = shape.layers - windowed - (shape.linear?.layers ?? 0);
  const strange = config.find(
    /^(attention_chunk_size|global_head_dim|num_kv_shared_layers|swa_|use_cla|cross_attention_layers)/,
  );
  if (strange) return strange;
  if ((tokens && !types) || (windowed && !tokens) || layers < 1) return 'sliding_window';
  const common = {
    layers,
    index: indexOf(config, shape),
    window: windowed && tokens ? { layers: windowed, tokens } : undefined,
    linear: shape.linear,
  };
  return shape.latentRank
    ? { kind: 'latent', rowSize: shape.latentRank + (config.count('qk_rope_head_dim') ?? 0), ...common }
    : { kind: 'heads', headSize: Math.min(shape.headSize, config.count('v_head_dim') ?? Infinity), ...common };
}
