// Each image that several recipes run is named here once, so that `benchsmith bump` edits one line.
export const dsv4Rocm = 'lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701';
export const dsv4RocmMtp = 'lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713';
export const vllm = 'vllm/vllm-openai:v0.25.1';
