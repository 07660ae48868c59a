#!/bin/bash
# Compile caches that outlive the job. The work is done on each worker node, by compile_cache/keeper.py.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the library's other files.

declare -gA GROUP_CACHES=()
# For the stages.
COMPILE_ENV=()
compile_keepers='' compile_said=''

# restore_caches ROLE --store FOLDER --label LABEL --nodes INDEX[,INDEX]... --caches 'CACHE...' --ignore 'PATTERN...'
#   [--after FILE]... [--mount HOST:CONTAINER]... [NAME=VALUE]...
# The setup script, which is one of the files, and the mounts may patch kernels that a cache knows only by name.
restore_caches() {
  local role=$1 store=$3 caches=$9 ignored=${11} name=cache_$1 key index pid found seen=''
  local -a groups=("$1") source=("$5" "${GROUP_PACKAGES[$1]}") indices inputs=() variables hosts=() addresses=() step
  IFS=, read -ra indices <<<"$7"
  shift 11
  while [[ "$1" == --after ]]; do inputs+=("${COPY_OF[$2]:-$2}") && shift 2; done
  while [[ "$1" == --mount ]]; do source+=("$2") && shift 2; done
  variables=("$@")
  # An engine that is no Python program may have none on its PATH.
  key=$({ describe_install || true; } | sha256sum)
  key=${source[0]}-${key:0:16}
  for index in "${indices[@]}"; do
    hosts+=("${NODE_NAME[index]}") addresses+=("${NODE_NAME[index]}=${NODE_IP[index]}")
  done
  ((${#GROUP_IMAGE[@]} == 0)) || seen=/compile-cache

  : >"${RUN_SCRATCH}/${name}.checked"
  : >"${RUN_SCRATCH}/keepers"
  srun_for "${name}" "${NODE_COMPONENT[indices[0]]}"
  launch "${name}" 7 "${step[@]}" --nodes="${#hosts[@]}" --ntasks="${#hosts[@]}" --ntasks-per-node=1 \
    --nodelist="$(IFS=, && echo "${hosts[*]}")" --kill-on-bad-exit=1 "${HOST_PYTHON[@]}" compile_cache.keeper \
    "${store}/${key}" "${JOB_TEMP}-compile-${role}" "${seen}" "${ignored}" "${addresses[@]}" \
    >>"${RUN_SCRATCH}/${name}.checked" 3>&- &
  pid=$!
  await_reports "${name}" "${#hosts[@]}" "${pid}"
  summarise_caches begin "${role}" "${key}" "${#hosts[@]}" "${RUN_SCRATCH}/${name}.checked" "${RUN_SCRATCH}/keepers"
  found=$(<"${RUN_SCRATCH}/keepers")
  if [[ -n "${found}" ]]; then
    GROUP_CACHES[${role}]=${caches} compile_keepers+=${found}
    COMPILE_ENV=("COMPILE_KEEPERS=${compile_keepers}")
  else
    kill "${pid}" 2>/dev/null || true
  fi
}

# No point can be measured a second time, since it would find its own prompts in the prefix cache.
prompts_stay_cached() {
  COMPILE_ENV+=(PROMPTS_STAY_CACHED=true)
}

# use_caches GROUP: adds to the `task` and the mounts of the step that the caller prepares.
use_caches() {
  local folder=${JOB_TEMP}-compile-$1
  [[ -n "${GROUP_CACHES[$1]}" ]] || return 0
  # Some caches hold their own path, so every container has the same one.
  ((${#GROUP_IMAGE[@]} == 0)) || CONTAINER_MOUNTS+=("${folder}:/compile-cache") folder=/compile-cache
  task+=(--compile-cache "${folder}" "${GROUP_CACHES[$1]}")
}

# Call it only when the servers have just proven sound.
publish_caches() {
  [[ -z "${compile_keepers}" ]] || summarise_caches publish
}

summarise_caches() {
  local said
  : >"${RUN_SCRATCH}/caches"
  await "${RUN_SCRATCH}/caches" env "${COMPILE_ENV[@]}" "${HOST_PYTHON[@]}" compile_cache.summary "$@"
  said=$(<"${RUN_SCRATCH}/caches")
  [[ -z "${said}" || "${said}" == "${compile_said}" ]] || say "${said}"
  compile_said=${said}
}
