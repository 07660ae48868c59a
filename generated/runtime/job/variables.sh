#!/bin/bash
# Which of the submitter's variables reach the job's steps. The job's own shell, which imports images, keeps the others.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

# These say who the user is and where things are. None of them tunes an engine, a transport or a client.
ordinary_variables=(
  HOME USER LOGNAME SHELL TZ TMPDIR LANG LANGUAGE 'LC_[A-Z]+' KRB5CCNAME 'XDG_(CACHE_HOME|CONFIG_HOME|DATA_HOME|RUNTIME_DIR)'
  PATH LD_LIBRARY_PATH VIRTUAL_ENV CONDA_PREFIX 'PYENV_(ROOT|VERSION)' PYTHONUSERBASE CUDA_HOME ROCM_PATH
  '(HTTPS?|ALL|NO)_PROXY' '(https?|all|no)_proxy' 'SSL_CERT_(FILE|DIR)' '(REQUESTS|CURL)_CA_BUNDLE'
  'HF_(HOME|HUB_CACHE|DATASETS_CACHE|ENDPOINT|TOKEN_PATH)' HUGGINGFACE_HUB_CACHE '(HF_HUB|HF_DATASETS|TRANSFORMERS)_OFFLINE'
  'HF_HUB_(DISABLE_XET|(DOWNLOAD|ETAG)_TIMEOUT)' 'HF_XET_[A-Z0-9_]+'
  '(PIP|UV)_((EXTRA_)?INDEX_URL|FIND_LINKS|CACHE_DIR|CONFIG_FILE)' 'PIP_(CERT|NO_INDEX|TRUSTED_HOST)'
  'UV_(DEFAULT_INDEX|INDEX|INSECURE_HOST|NATIVE_TLS|OFFLINE|PYTHON_INSTALL_(DIR|MIRROR))'
)
# What Bash keeps, how Slurm is reached, and what Slurm says of the allocation.
own_variables=(
  _ PWD OLDPWD SHLVL HOSTNAME ENVIRONMENT 'SLURM_(CONF|CONF_SERVER|JWT|SACK_.*|CLUSTER_NAME|WORKING_CLUSTER|SUBMIT_(DIR|HOST))'
  'SLURM_(JOB_.*|(JOBID|NNODES|NODELIST|NODE_ALIASES|TASKS_PER_NODE)(_HET_GROUP_[0-9]+)?)'
)
# sbatch hands these directives to steps in variables, such as SLURM_GPU_FREQ.
step_directives=(acctg-freq cpu-freq gpu-bind gpu-freq gres-flags hint mem-bind network profile threads-per-core)

PASSED_NAMES=()
declare -gA WITHHELD=()

# sort_variables NAME...: these pass too, with the ordinary ones, the container runtime's and the secrets.
sort_variables() {
  local entry name IFS='|'
  local -a passed=("${ordinary_variables[@]}" "${RUNTIME_VARIABLES[@]}" "$@") own=("${own_variables[@]}" "${SECRET_NAMES[@]}")
  ((${#DIRECTIVES[@]} == 1)) || own+=(SLURM_HET_SIZE)
  for name in "${step_directives[@]}"; do
    entry=${name//-/_}
    [[ "${DIRECTIVES[*]}" != *$'\n'"--${name}="* ]] || own+=("SLURM_${entry^^}.*")
  done
  # Inside [[ =~ ]], Bash 4.4 joins an array with spaces, whatever IFS is.
  local own_pattern="^(${own[*]})$" passed_pattern="^(${passed[*]})$"
  # Bash itself would not list functions, or names that are not its kind of name.
  while IFS= read -rd '' entry; do
    name=${entry%%=*}
    if [[ "${name}" =~ ${own_pattern} ]]; then
      continue
    elif [[ "${name}" =~ ${passed_pattern} ]]; then
      PASSED_NAMES+=("${name}")
    elif [[ "${name}" =~ ^(SLURMD?|SRUN|SBATCH|SALLOC|SCANCEL|SCONTROL|SACCT)_[A-Za-z0-9_]*$ ]]; then
      # Slurm's commands take these for options, and they may be those of an allocation that the submitter was in.
      unset "${name}"
    else
      WITHHELD["${name}"]=1
    fi
  done < <(env -0)
}

say_what_is_withheld() {
  # Slurm itself sets these for MPI launchers, and the masks again for each step of a job that has GPUs.
  # npx adds dozens of its own.
  local names launchers='^(I_MPI_)?HYDRA_(BOOTSTRAP|LAUNCHER_EXTRA_ARGS)|_MCA_plm_slurm_args$'
  names=$(printf '%s\n' "${!WITHHELD[@]}" | sort |
    grep -Ev "^$|${launchers}|^npm_|^(COLOR|INIT_CWD|NODE)$|^BASH_FUNC_${SLURM_JOB_GPUS:+|_VISIBLE_DEVICES$|^(GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK)$}") || return 0
  say "Note: as usual, the job leaves out some of your shell's variables. If it needs one, add it to the cluster's passEnv. Left out: ${names//$'\n'/ }"
}
