#!/bin/bash
# The library that every generated script sources. This file starts a job and records its progress.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files and with the script.

GENERATED=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd -P)
JOB_PROJECT=${GENERATED%/*}
# A snapshot made by `benchsmith submit` says which project it came from.
[[ ! -f "${GENERATED}/project-root" ]] || JOB_PROJECT=$(<"${GENERATED}/project-root")
recorder='' NOTES=''
SRUN_OPTIONS=() SECRET_NAMES=() SITE_NAMES=()
# The run folder's copy of each input.
declare -gA COPY_OF=()

for part in repeat watch finish nodes partition variables srun lock images model packages tools compile_cache steps power hold run siblings; do
  # shellcheck source=/dev/null
  source "${GENERATED}/runtime/job/${part}.sh"
done

# The script has set JOB_FACTS to what `scontrol --details show job` said.
# begin_job SCRIPT --name NAME --runs FOLDER --containers RUNTIME --ready-seconds N --load-stall-seconds N
#   --open-files N [--srun OPTION]... [--secret NAME]... [--pass NAME]... [--input FILE]...
begin_job() {
  local script=$1 name runs containers file token limit=''
  local -a inputs=()
  read_options "${@:2}"
  # How long a step waits for Slurm. The servers need the rest of their time to load.
  SLURM_PATIENCE=$((READY_SECONDS < 600 ? READY_SECONDS / 2 : 300))
  # Clusters that share a machine, or that were rebuilt, use the same job ids.
  read -r token </proc/sys/kernel/random/uuid
  JOB_TEMP=/tmp/benchsmith-${SLURM_JOB_ID}-${token%%-*}
  make_run_folder "${runs}/${SLURM_JOB_ID}-${name}"
  cp "$0" "files/${name}.sbatch"
  for file in "${inputs[@]}"; do
    [[ -f "${file}" ]] || continue
    COPY_OF[${file}]=${RUN_DIR}/files/${file##*/}
    cp "${file}" files/
  done
  # shellcheck source=/dev/null
  source "${RUN_DIR}/files/runtime/job/containers/${containers}.sh"
  read_directives "${name}"
  sort_variables "${SITE_NAMES[@]}"
  list_nodes
  list_partitions
  [[ ! "${JOB_FACTS}" =~ \ TimeLimit=([0-9:-]+) ]] || limit=${BASH_REMATCH[1]}
  open_record Job "${SLURM_JOB_ID}" "${name}" "${limit}"
  refuse_other_partition
  # Nothing edits a snapshot, which is so new that a file server's fast clock would make it look edited.
  [[ -f "${GENERATED}/project-root" ]] || refuse_changed_inputs "${script}" "${inputs[@]}"
  check job.generated "${GENERATED}"
  for name in "${SECRET_NAMES[@]}"; do
    [[ -n "${!name}" ]] || say "Warning: ${name} is not set. Export it before submitting."
  done
  say_what_is_withheld
  redact check
}

# Sets the caller's `name`, `runs`, `containers` and `inputs`, and the library's own settings.
read_options() {
  while (($#)); do
    case $1 in
      --name) name=$2 ;;
      --runs) runs=$2 ;;
      --containers) containers=$2 ;;
      --ready-seconds) READY_SECONDS=$2 ;;
      --load-stall-seconds) LOAD_STALL_SECONDS=$2 ;;
      --open-files) OPEN_FILES=$2 ;;
      --srun) SRUN_OPTIONS+=("$2") ;;
      --secret) SECRET_NAMES+=("$2") ;;
      --pass) SITE_NAMES+=("$2") ;;
      --input) inputs+=("$2") ;;
    esac
    shift 2
  done
  # Every process gets the Hub token, whether or not the benchmark names it.
  [[ -z "${HF_TOKEN}" || " ${SECRET_NAMES[*]} " == *' HF_TOKEN '* ]] || SECRET_NAMES+=(HF_TOKEN)
}

# open_record Job|Run ID NAME TIME_LIMIT writes the first status. Every ending after it is recorded.
open_record() {
  record begin "$2" "$3" "${GENERATED}/plan.json" "${PARTITIONS[*]}" "$4" "${NODE_NAME[@]}" \
    "${PASSED_NAMES[@]/#/--passed=}" --withheld="${!WITHHELD[*]}" || {
    # With no plan there is nothing to record, and the cause is in Slurm's output file.
    rm -r "${RUN_DIR}"
    exit 1
  }
  exec 3>&1 >>job.log 2>&1
  catch_every_ending
  say "$1 $2 on ${NODE_NAME[*]} writes to ${RUN_DIR}"
}

# The job runs from copies, so that editing the checkout cannot change it midway.
make_run_folder() {
  RUN_DIR=$1 RUN_SCRATCH=$1/logs/.scratch
  # Job ids start again when a cluster is rebuilt, and an earlier job's results must not pass for this one's.
  [[ ! -e "${RUN_DIR}" ]] || mv -T "${RUN_DIR}" "${RUN_DIR}.$(date -r "${RUN_DIR}" +%s)"
  mkdir -p "${RUN_DIR}/files" "${RUN_SCRATCH}"
  cp -R "${GENERATED}/runtime" "${RUN_DIR}/files/"
  : >"${RUN_DIR}/logs/outcomes.jsonl"
  # Room for the last status, should the disk fill up. A file system would compress zeros.
  head -c 1M /dev/urandom >"${RUN_SCRATCH}/reserve"
  cd "${RUN_DIR}" || exit
  HOST_PYTHON=(env "PYTHONPATH=${RUN_DIR}/files/runtime" "BENCHSMITH_SECRETS=${SECRET_NAMES[*]}" python3 -BS -m)
}

# Sets DIRECTIVES to the script's own, for each part of the job. A line break comes before each.
read_directives() {
  local line
  DIRECTIVES=('')
  while read -r line && [[ "${line}" == '#'* ]]; do
    [[ "${line}" != '#SBATCH hetjob' ]] || DIRECTIVES+=('')
    [[ "${line}" != '#SBATCH --'* ]] || DIRECTIVES[-1]+=$'\n'${line#* }
  done <"${RUN_DIR}/files/$1.sbatch"
}

# Slurm keeps the script as it was submitted, but not the files beside it.
refuse_changed_inputs() {
  local script=$1 changed
  shift
  [[ "${JOB_FACTS}" =~ SubmitTime=([0-9]+) ]] || fail "Slurm did not say when the job was submitted. Submit it again."
  # Two seconds allow for Slurm's whole seconds and for the file server's clock.
  changed=$(find -H "${GENERATED}/runtime" "$@" -name __pycache__ -prune -o \
    -type f -newermt "@$((BASH_REMATCH[1] + 2))" -print -quit) || fail "Cannot read $*. Check the path."
  # Slurm drops the blank lines of a heterogeneous job's script.
  diff -B "$0" "${script}" >/dev/null || changed=${script}
  [[ -z "${changed}" ]] ||
    fail "${changed} changed while the job was queued. Submit the job again."
}

# Prints to Slurm's output file and to job.log.
say() {
  local line
  printf -v line '[%(%T)T] %s' -1 "$(without_secrets "$*")"
  echo "${line}"
  echo "${line}" >&3
}

# Says what is fetched or found. A job that prepares others also lists it in NOTES.
note() {
  say "$*"
  [[ -z "${NOTES}" ]] || printf '%s\n' "$(without_secrets "$*")" >>"${NOTES}"
}

without_secrets() {
  local text=$1 name value
  for name in "${SECRET_NAMES[@]}"; do
    value=${!name}
    ((${#value} < 8)) || text=${text//"${value}"/***}
  done
  printf '%s' "${text}"
}

# redact [check]
redact() {
  local warnings
  ((${#SECRET_NAMES[@]})) || return 0
  warnings=$("${HOST_PYTHON[@]}" job.redact "$@")
  [[ -z "${warnings}" ]] || say "${warnings}"
}

record() {
  await_recorder
  "${HOST_PYTHON[@]}" job.record "$@"
}

# Progress is recorded beside the work, so it neither delays nor ends a job.
record_progress() {
  await_recorder
  "${HOST_PYTHON[@]}" job.record "$@" 3>&- &
  recorder=$!
}

await_recorder() {
  [[ -z "${recorder}" ]] || outwait 20 "${recorder}"
  recorder=''
}

phase() {
  say "$1"
  record_progress phase "$1"
}

# write_file NAME LINE...
write_file() {
  printf '%s\n' "${@:2}" >"${RUN_DIR}/logs/$1"
}

# The only way for a job to end green.
end_job() {
  phase verdict
  check job.verdict
  end_power
  publish_caches
  PASSED=true
}
