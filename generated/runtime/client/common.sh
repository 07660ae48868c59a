# shellcheck shell=bash
# What the srt_*.sh clients share. They run alike under sbatch and srtctl.

client_dir="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
readonly client_dir
# Given by the launcher, and by every stage.
readonly common_vars=(SRT_FRONTEND_HOST SRT_FRONTEND_PORT LOG_DIR WORKER_PROBES DRAIN_SECONDS STALL_SECONDS)
# use_tool replaces this with the Python that has the load generator or harness.
python=python3
# In Unix seconds, until the point is recorded.
point_began=''

# This folder and the InferenceX checkout are shared, and a container may run as root.
export PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1
# The scripts here, and InferenceX's, import their neighbours, which an image that sets this would forbid.
unset PYTHONSAFEPATH
# Under srtctl too, a container inherits the host's variable without its folder.
[[ -w "${TMPDIR}" ]] || unset TMPDIR

# Stops on a bad setting, before any point has begun.
refuse() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Lists every variable that is unset or empty, then exits.
check_env_vars() {
  local name missing=()
  for name in "${common_vars[@]}" "$@"; do
    [[ -n "${!name}" ]] || missing+=("${name}")
  done
  ((${#missing[@]} == 0)) || refuse 'These variables must be set:' "${missing[@]/#/  }"
}

# check_choice NAME VALUE...
check_choice() {
  local name="$1" choice
  shift
  for choice in "$@"; do
    [[ "${!name}" != "${choice}" ]] || return 0
  done
  refuse "${name} is '${!name}', but must be one of: $*"
}

# Bash would take anything but digits for an expression.
check_whole_numbers() {
  local name
  for name in "$@"; do
    [[ "${!name}" =~ ^(0|[1-9][0-9]*)$ ]] || refuse "${name} is '${!name}', but must be a whole number."
  done
}

# begin_stage KIND CONC_VARIABLE [SUITE] sets concs, results, url, model, servers and scratch.
# A failure before any point begins is recorded against the first.
begin_stage() {
  stage="$1" suite="$3"
  read -r -d '' -a concs <<<"${!2}" || true
  [[ " ${concs[*]}" =~ ^(\ [1-9][0-9]*)+$ ]] ||
    refuse "$2 is '${!2}', but must be whole numbers above 0, separated by spaces."
  conc="${concs[0]}"
  results="${LOG_DIR}${RESULT_PART:+/${RESULT_PART}}"
  mkdir -p "${results}"
  scratch="$(mktemp -d)"
  trap 'rm -rf "${scratch}"' EXIT
  # What a profile's load measures is thrown away.
  ! is_profile || results="${scratch}"
  if is_search; then
    check_whole_numbers SEARCH_FROM CONC_LIST
    ask search "${stage}" "${results}"
    conc="${answer:-${conc}}"
  fi
  # Each request in flight holds a socket.
  ulimit -n "$(ulimit -Hn)" || true
  export no_proxy="${SRT_FRONTEND_HOST},${no_proxy}" NO_PROXY="${SRT_FRONTEND_HOST},${NO_PROXY}"
  url="http://${SRT_FRONTEND_HOST}:${SRT_FRONTEND_PORT}"
  list_servers
  ask served_model "${url}"
  model="${answer}"
  [[ -z "${TOKENIZER}" ]] || TOKENIZER="$(as_cached "${TOKENIZER}")"
}

# The folder of a Hub model that is in the cache, or else the name as it is. Asked for by name, a tokenizer could come
# from a newer commit than the workers', and would leave the cache pointing at a snapshot with no weights.
as_cached() {
  if [[ "$1" == /* ]]; then
    echo "$1"
  else
    PYTHONPATH="${client_dir}/.." python3 -m job.hub folder "$1" "${MODEL_COMMIT}"
  fi
}

# Sets `servers` to NAME=HOST:PORT for each. The SRT_* variables name only the first node of a worker.
list_servers() {
  local role variable index endpoint
  IFS=, read -r -a servers <<<"${WORKER_SERVERS}"
  ((${#servers[@]} == 0)) || return 0
  for role in prefill decode agg; do
    variable="SRT_${role^^}_ENDPOINTS" index=0
    for endpoint in ${!variable//,/ }; do servers+=("${role}_w$((index++))=${endpoint}"); done
  done
}

is_search() {
  [[ -n "${SEARCH_MEET}" && "${stage}" != eval ]]
}

is_profile() {
  [[ -n "${PROFILE_PLAN}" && "${stage}" != eval ]]
}

# each_point COMMAND runs it at each concurrency of the list, or at each that the search picks.
each_point() {
  local point
  if is_search; then
    ask search "${stage}" "${results}"
    while [[ -n "${answer}" ]]; do
      run_point "${answer}" "$1"
      ask search "${stage}" "${results}"
    done
  else
    for point in "${concs[@]}"; do
      run_point "${point}" "$1"
    done
  fi
}

# run_point CONC COMMAND runs it once more if `judge` has thrown the measurement away.
run_point() {
  rm -f "${scratch}/remeasured.json"
  again=''
  while :; do
    begin_point "$1"
    [[ -z "${COMPILE_KEEPERS}" ]] || began="$(date +%s.%N)"
    "$2"
    [[ -n "${again}" ]] || return 0
  done
}

# Drains every worker and flushes its cache if an earlier point, of any stage, has run, or the servers were up before.
begin_point() {
  conc="$1"
  point_began="${point_began:-$(date +%s.%N)}"
  rm -f "${scratch}/proof.json"
  [[ (-s "${LOG_DIR}/outcomes.jsonl" || -n "${SERVERS_USED}${again}") && "${WORKER_PROBES}" != '[]' ]] || return 0
  local endpoints cause
  printf -v endpoints '%s,' "${servers[@]#*=}"
  ((${#servers[@]})) || fail 'No SRT_*_ENDPOINTS variable names a worker to drain and flush.'
  cause="$(python3 "${client_dir}/../probe.py" --timeout "${DRAIN_SECONDS}" --endpoints "${endpoints}" \
    "${WORKER_PROBES}" 2>&1)" || fail "The workers were not drained and flushed. ${cause}"
}

# witnessed COMMAND... runs a point's load, and keeps what the workers proved of it for `record`.
witnessed() {
  ! is_profile || profiled "$@"
  python3 "${client_dir}/../witness.py" "${scratch}/proof.json" "${stage}" "${conc}" "${url}" "${model}" \
    "${servers[*]}" "$@"
}

# profiled COMMAND... traces the workers under that load, and ends the stage.
profiled() {
  answer="$(python3 "${client_dir}/../profiler.py" "${LOG_DIR}/${RESULT_PART}" "${conc}" "${url}" "${servers[*]}" "$@")" ||
    fail "${answer:-profiler.py crashed.}"
  record passed '' "${answer}"
  exit 0
}

# call NAME ARGS... runs one of the Python commands here, which prints its answer, or exits 1 and prints the cause.
call() {
  "${python}" "${client_dir}/$1.py" "${@:2}"
}

# Leaves a command's answer in `answer`, or fails the point with its cause.
ask() {
  answer="$(call "$@")" || fail "${answer:-$1.py crashed.}"
}

# judge NAME OUTPUT ARGS... records the point as that command finds it. Its status 3 means that too many requests were lost.
judge() {
  local status=0 outcome
  answer="$(call "$@")" || status=$?
  case ${status} in
    0) outcome=(passed '' "${answer}") ;;
    3) outcome=(overloaded "${answer}" '') ;;
    *) fail "${answer:-$1.py crashed.}" ;;
  esac
  if [[ -n "${COMPILE_KEEPERS}" ]]; then
    PYTHONPATH="${client_dir}/.." ask compiling "${scratch}" "${began}" "$2" "${outcome[2]}"
    again="${answer}"
  fi
  [[ -n "${again}" ]] || record "${outcome[@]}"
}

# record STATUS CAUSE FILE. A point that proves to have failed is recorded so, and ends the stage.
record() {
  call outcome "${LOG_DIR}" "${stage}" "${suite}" "${conc}" "$@" "${scratch}" "${point_began}" || exit 1
  point_began=''
}

fail() {
  record failed "$*" ''
  exit 1
}

route_of() {
  if [[ "$1" == openai-chat ]]; then echo /v1/chat/completions; else echo /v1/completions; fi
}

# The folder of the checkout that holds its code, which newer layouts keep one level down.
checkout_root() {
  if [[ -d "${INFERENCEX_DIR}/inferencex-e2e" ]]; then
    echo "${INFERENCEX_DIR}/inferencex-e2e"
  else
    echo "${INFERENCEX_DIR}"
  fi
}

# The folder of the checkout's eval tasks, or `none`.
checkout_evals() {
  if [[ "${INFERENCEX_DIR}" == none ]]; then
    echo none
  elif [[ -d "$(checkout_root)/infx/evals" ]]; then
    echo "$(checkout_root)/infx/evals"
  else
    echo "$(checkout_root)/utils/evals"
  fi
}
