/** Sizes a checkpoint from its shape. Norms, gates, indexers and vision towers are left out, so it errs low. */
import type { Weights } from '../../dsl/schema/model.js';
import type { Config } from './config.js';
import type { Quantisation } from './quantisation.js';
import { countOf, type Shape } from './shape.js';

/** The weights of one attention layer that TP splits, and those that every rank holds. */
function attention(config: Config, { hidden, heads, kvHeads, headSize, latentRank }: Shape): [number, number] {
  const queryRank = config.count('q_lora_rank');
  const valueSize = config.count('v_head_dim') ?? headSize;
  if (latentRank) {
    const [plain = 0, rotary = 0] = [config.count('qk_nope_head_dim'), config.count('qk_rope_head_dim')];
    const perHead = (queryRank ?? hidden) * (plain + rotary) + latentRank * (plain + valueSize) + valueSize * hidden;
    return [heads * perHead, hidden * ((queryRank ?? 0) + latentRank + rotary)];
  }
  const outputRank = config.count('o_lora_rank');
  const query = (queryRank ?? hidden) * heads * headSize * (config.fields.attn_output_gate ? 2 : 1);
  const output = outputRank
    ? outputRank * (heads * valueSize + (config.count('o_groups') ?? 1) * hidden)
    : heads * valueSize * hidden;
  return [query + output + hidden * kvHeads * (headSize + valueSize), hidden * (queryRank ?? 0)];
}

function linearAttention(config: Config, { hidden, linear }: Shape): number {
  if (!linear) return 0;
  const keys =
    (config.count('linear_num_key_heads') ?? linear.heads) * (config.count('linear_key_head_dim') ?? linear.size);
  const gates = config.fields.linear_attn_config ? 0 : 1;
  return linear.layers * hidden * (2 * keys + (2 + gates) * linear.heads * linear.size);
}

const layoutFields =
  /^(?!(moe_layer_freq|moe_layers|interleave_moe_layer_step|num_dense_layers)$).*((moe|dense|expert).*layer|layer.*(moe|dense))/;

function expertLayers(config: Config, { layers, experts }: Shape): number {
  if (!experts) return 0;
  const marks = config.list('mlp_layer_types') ?? config.list('moe_layer_freq');
  if (marks) return countOf(marks.slice(0, layers), (mark) => mark && mark !== 'dense');
  const dense =
    (config.count('first_k_dense_replace', 'num_dense_layers') ?? 0) + (config.list('mlp_only_layers')?.length ?? 0);
  const step = config.count('moe_layer_freq', 'decoder_sparse_step', 'interleave_moe_layer_step') ?? 1;
  return config.list('moe_layers')?.length ?? Math.max(Math.floor((layers - dense) / step), 0);
}

const inGb = (bytes: number): number => Math.floor(bytes / 1e6) / 1e3;

/** Or the field that keeps them from being sized. */
export function weightsOf(config: Config, shape: Shape, quantisation: Quantisation): Weights | string {
  const { layers, hidden, experts = 0, expertWidth = 0, linear } = shape;
  const strange = config.find(experts ? layoutFields : /expert|moe/);
  if (strange) return strange;
  const sparse = expertLayers(config, shape);
  const denseWidth = config.count(
    'dense_intermediate_size',
    'intermediate_size_mlp',
    'intermediate_size',
    'ffn_hidden_size',
  );
  if (sparse < layers && !denseWidth) return 'intermediate_size';

  const {
    hidden_act: act,
    hidden_activation: activation,
    activation_function: other,
    model_type: type,
  } = config.fields;
  const matrices = /gelu|relu/.test(String(act ?? activation ?? other)) && !/gemma/.test(String(type)) ? 2 : 3;
  const expertInput = config.count('routed_expert_hidden_size', 'moe_latent_size') ?? hidden;
  const routed = experts * matrices * expertInput * expertWidth * quantisation.expertBytes;
  const sharedWidth =
    config.count('shared_expert_intermediate_size', 'shared_intermediate_size') ??
    (config.count('n_shared_experts', 'num_shared_experts') ?? 0) * expertWidth;
  const shared = matrices * hidden * sharedWidth * quantisation.bytesOf('shared_experts?');
  const dense = matrices * hidden * (denseWidth ?? 0) * quantisation.bytesOf('mlp');
  const [split = 0, whole = 0] = attention(config, shape).map((count) => count * quantisation.bytesOf('self_attn'));
  const linears =
    linearAttention(config, shape) *
    quantisation.bytesOf(config.fields.linear_attn_config ? 'self_attn' : 'linear_attn');
  // Configs leave the field out when it has its default, which is to tie them.
  const embeddings =
    2 * hidden * (config.count('vocab_size') ?? 0) * (config.fields.tie_word_embeddings === false ? 2 : 1);
  const attending = layers - (linear?.layers ?? 0);
  const hasDraft = config.count('num_nextn_predict_layers', 'mtp_num_hidden_layers');
  return {
    experts: inGb(sparse * routed),
    split: inGb(attending * split + linears + sparse * shared + (layers - sparse) * dense + embeddings),
    whole: inGb(attending * whole),
    draft: hasDraft ? inGb(split + whole + (experts ? routed + shared : dense)) : 0,
  };
}
