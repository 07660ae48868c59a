#!/bin/bash
# What a job of `benchsmith prepare` adds to the library. It has one node and no GPU.
# A failure of what all its allocations need ends it. After any other, it goes on, and notes who cannot run.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the library's other files.

NOTES=${RUN_DIR}/logs/prepared.txt
unready=${RUN_DIR}/logs/unready
needed_by=()
INSTALL_STEP=install_if_set_up
TIME_REMEDY="Prepare again, which keeps what is finished, or raise the cluster's prepare.timeLimit."
: >"${NOTES}"
mkdir "${unready}"

# Devices and local disks are only on the GPU nodes.
add_mount_if_there() {
  if [[ -e "${COPY_OF[$1]:-$1}" ]]; then add_mount "$@"; else say "${NODE_NAME[0]} has no $1, so it is not mounted."; fi
}

require_arch() {
  local own
  own=$(uname -m)
  [[ "${own}" == "$1" ]] ||
    fail "${NODE_NAME[0]} is ${own}, and the images are for $1. Name a partition of $1 nodes as the cluster's prepare.partition."
}

# hide_gpus ARRAY adds to a group's variables. An image asks Enroot for every GPU, which fails on a node with no driver.
hide_gpus() {
  local -n group_variables=$1
  local devices=void
  # This still mounts the driver's libraries, without which some parsers do not load.
  [[ ! -e /proc/driver/nvidia/version ]] || devices=none
  group_variables+=("NVIDIA_VISIBLE_DEVICES=${devices}" MELLANOX_VISIBLE_DEVICES=void)
}

# for_allocations NAME...: those that cannot run if what follows fails.
for_allocations() {
  needed_by=("$@")
}

# give_up STEP WHAT
give_up() {
  local name cause
  cause=$(without_secrets "Could not $2 (see logs/$1.out): $(last_words "$1")")
  note "${cause}"
  for name in "${needed_by[@]}"; do echo "${cause}" >>"${unready}/${name}"; done
}

last_words() {
  { grep -Ev '^(srun|benchsmith): |^\s*$' "${RUN_DIR}/logs/$1.out" || echo "It exited with code ${EXIT_CODE}."; } |
    tail -n 1 | tr -d '\r' | cut -c -400
}

# can_keep WHAT FOLDER. A site's folder may be read-only, and GPU jobs then manage as they would unprepared.
can_keep() {
  mkdir -p "$2" 2>/dev/null && [[ -w "$2" ]] && return
  note "Not covered: $1, since $2 cannot be written."
  return 1
}

# install_if_set_up STEP --group GROUP... runs the step of install_packages. A setup script may need a GPU.
install_if_set_up() {
  local sign='benchsmith: The setup script has run.' setup=${group_setup[$3]}
  if [[ -z "${setup}" ]]; then
    run "$@"
    return
  fi
  group_setup[$3]+="echo '${sign}'"
  attempt "$@"
  group_setup[$3]=${setup}
  ((EXIT_CODE != 0)) || return 0
  ! grep -qF "${sign}" "${RUN_DIR}/logs/$1.out" || fail_step "$1" "exited with code ${EXIT_CODE}" --exit-code="${EXIT_CODE}"
  require_container "$1" "$3"
  note "Not covered: ${name}, since the setup script fails here (see logs/$1.out): $(last_words "$1")"
  # The group's next step would wait for this setup to end.
  rmdir "${RUN_SCRATCH}/setup-$3"-* 2>/dev/null || true
  is_left_out=true
}

# require_container STEP GROUP
require_container() {
  grep -q '^benchsmith: on ' "${RUN_DIR}/logs/$1.out" ||
    fail_with_log "$1" "No container starts from ${GROUP_IMAGE[$2]}: $(last_words "$1")"
}

# install_tool NAME-VERSION --cache FOLDER [NAME=VALUE]...
install_tool() {
  local name=$1 cache=$3 folder seen
  local -a groups=(client) source=("$1") inputs=() variables=() client=("${@:4}")
  phase "${name}"
  locate_packages "${name}"
  if has_packages "${folder}"; then
    note "Using ${folder}"
  else
    can_keep "${name}" "${cache}" || return 0
    install_once run_tool_install
  fi
  has_packages "${folder}" || { give_up "install_${name}" "install ${name}" && return; }
  if [[ -d "${folder}/site/venv" ]]; then offer_tool; else note "The client has ${name} of its own, so that folder is empty"; fi
}

run_tool_install() {
  attempt "install_${name}" --group client --node 0 "${client[@]}" \
    bash "${JOB_RUNTIME}/prepare/client.sh" install "${name}" "$1" "${seen}"
}

# download_repository STEP draft|tokenizer|corpus ID --group GROUP [--cache HOST_FOLDER] [NAME=VALUE]...
download_repository() {
  local log=$1 kind=$2 id=$3 group=$5 cache
  shift 5
  phase "${kind}"
  if [[ "$1" == --cache ]]; then
    cache=$2
    shift 2
  else
    cache=$(env "$@" "${HOST_PYTHON[@]}" job.hub cache)
  fi
  if "${HOST_PYTHON[@]}" prepare.repository has "${kind}" "${id}" "${cache}"; then
    note "Using ${id} in ${cache}"
    return
  fi
  can_keep "${id}" "${cache}" || return 0
  take_lock "${cache}/.${id//\//--}.lock"
  note "Downloading the ${kind} ${id} to ${cache}"
  attempt "${log}" --group "${group}" --node 0 "$@" "${TOOLS_ENV[@]}" HF_HUB_OFFLINE=0 \
    bash "${JOB_RUNTIME}/prepare/client.sh" download "${kind}" "${id}"
  release_lock
  ((EXIT_CODE == 0)) || give_up "${log}" "download the ${kind} ${id}"
}

# load_task STEP SUITE [NAME=VALUE]...: only the harness knows which data a task needs.
load_task() {
  phase "data-$2"
  attempt "$1" --group client --node 0 "${@:3}" "${TOOLS_ENV[@]}" bash "${JOB_RUNTIME}/prepare/client.sh" load_task
  if ((EXIT_CODE == 0)); then note "The data set of $2 is in the cache"; else give_up "$1" "load the data set of $2"; fi
}

# ask_parser GROUP --cache FOLDER [--root] [--after FILE]... [NAME=VALUE]..., about logs/commands_GROUP.json.
ask_parser() {
  local name=parser_$1 group=$1 cache=$3 commands=commands_$1.json verdicts=verdicts_$1.jsonl kept digest said=''
  local -a groups=("$1") source=("${GROUP_PACKAGES[$1]}") root=() variables=()
  local -a inputs=("${RUN_DIR}/logs/${commands}" "${RUN_DIR}/files/runtime/prepare/ask_parser.py")
  shift 3
  phase parser
  while (($#)); do
    case $1 in
      --root) root=(--root) ;;
      --after) inputs+=("${COPY_OF[$2]:-$2}") && shift ;;
      *) variables+=("$1") ;;
    esac
    shift
  done
  digest=$(describe_install | sha256sum)
  kept=${cache}/accepted/${digest:0:32}
  if [[ -f "${kept}" ]]; then
    note "$(<"${kept}") That was checked before."
    return
  fi
  attempt "${name}" --group "${group}" --node 0 "${root[@]}" "${variables[@]}" python3 -B \
    "${JOB_RUNTIME}/prepare/ask_parser.py" "${JOB_LOGS}"/{"${commands}","${verdicts}"} "${JOB_RUNTIME}" "${JOB_PROJECT}"
  require_container "${name}" "${group}"
  # A setup script that needs a GPU must not fail the downloads too.
  ((EXIT_CODE == 0)) || group_setup["${group}"]=''
  # Only a clean pass is kept. A refusal may be mended in a mounted folder, and what was not checked may be next time.
  if said=$("${HOST_PYTHON[@]}" prepare.verdicts "logs/${commands}" "logs/${verdicts}" "${name}" "$(last_words "${name}")"); then
    { mkdir -p "${kept%/*}" && echo "${said}" >"${kept}.$$" && mv "${kept}.$$" "${kept}"; } || true
  fi
  note "${said:?}"
}

# Slurm cancels every job that waits for one that fails, so those that lack nothing are let go first.
release_ready_jobs() {
  local id dependency script name others
  while IFS='|' read -r id dependency script; do
    name=${script##*/}
    [[ "${dependency}" =~ (^|,)afterok:${SLURM_JOB_ID}\( && ! -e "${unready}/${name%.sbatch}" ]] || continue
    others=$(tr , '\n' <<<"${dependency}" | sed -e "/^afterok:${SLURM_JOB_ID}(/d" -e 's/(.*//' | paste -sd ,)
    scontrol update "JobId=${id}" "Dependency=${others}" || say "Job ${id} lacks nothing, but could not be let go."
  done < <(squeue --me --states=PENDING --noheader --format='%A|%E|%o')
}

end_preparation() {
  local causes
  causes=$(find "${unready}" -type f -exec cat {} + | sort -u)
  [[ -n "${causes}" ]] || return 0
  phase verdict
  # `submit` reads the verdict before it makes a job wait, so the second pass finds any that was on its way.
  await_recorder
  release_ready_jobs
  pause 2
  release_ready_jobs
  fail "${causes}"
}
