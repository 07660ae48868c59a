/** InferenceX runs nightlies and commits of Dynamo from just before this release. */
export const dynamo = { version: '1.3.1' };

/** sbatch scripts start etcd from here. srt-slurm's `make setup` puts it in that project's `configs/`: link to that. */
export const site = { paths: { configs: './.cache/configs' } };
