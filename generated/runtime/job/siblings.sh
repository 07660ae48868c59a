#!/bin/bash
# A job of `submit --canary` or `--retry` looks after the others of that command. job/siblings.py says how.

tender='' tended=''

# tend_siblings OUTCOMES: again whenever one has been submitted, and once a point has passed.
tend_siblings() {
  local list=${GENERATED}/siblings.jsonl news
  [[ -f "${list}" ]] && ! is_running "${tender}" || return 0
  news=$(<"${list}")
  [[ "$1" != *'"passed"'* ]] || news+=passed
  [[ "${news}" != "${tended}" ]] || return 0
  tended=${news}
  "${HOST_PYTHON[@]}" job.siblings "${list}" "${SLURM_JOB_ID}" 3>&- &
  tender=$!
}

# Before the job lets go of its nodes, and once its failure is recorded.
settle_siblings() {
  local ending=failed
  [[ -f "${GENERATED}/siblings.jsonl" ]] || return 0
  [[ "${PASSED}" == false ]] || ending=passed
  await_recorder
  outwait 10 "${tender}"
  timeout 120 "${HOST_PYTHON[@]}" job.siblings "${GENERATED}/siblings.jsonl" "${SLURM_JOB_ID}" "${ending}"
}
