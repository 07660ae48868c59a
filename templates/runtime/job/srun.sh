#!/bin/bash
# How every step is started and stopped.

# What srun says when the controller or a node's daemon does not answer.
unanswered='(Unable to (confirm allocation|create (job )?step)|Task launch for).*'
unanswered+='([Tt]imed out|[Cc]onnect|[Cc]ommunicat|contact|Zero Bytes|standby|temporarily|authentication|credential|message)'

# srun_for NAME COMPONENT [NAME=VALUE]...: sets the caller's `step` to the start of an srun command, which has these variables.
srun_for() {
  local name
  step=(env)
  for name in "${!WITHHELD[@]}"; do step+=("--unset=${name}"); done
  step+=("${@:3}" srun --overlap --export=ALL --job-name="$1" ${SLURM_HET_SIZE:+"--het-group=$2"})
  # All of the job's CPUs on the node, whatever Slurm's version and the site's default binding.
  [[ " ${SRUN_OPTIONS[*]}" =~ \ --(cpus-per-|exact|exclusive) ]] || step+=(--whole)
  [[ " ${SRUN_OPTIONS[*]}" == *\ --hint* || -n "${SLURM_HINT}" ]] || step+=(--cpu-bind=none)
}

# launch NAME GRACE_SECONDS COMMAND...: run this in the background. It starts srun, and again if Slurm made no step.
# SIGTERM sends the tasks a line, which asks them to stop. Unlike a signal, that needs no controller, reaches a task that
# has yet to start, and spares the clean-up of a container. srun is killed only once the grace is over.
launch() {
  local log=${RUN_DIR}/logs/$1.out grace=$2 input status said fault cause began=${SECONDS} refusals=0
  exec {input}<> <(:)
  trap stop_launched TERM
  while :; do
    "${@:3}" <&"${input}" 2>>"${log}" &
    wait $! && exit 0
    status=$?
    said=$(why_no_step "${log}") || exit "${status}"
    if [[ "${said}" =~ ${unanswered} ]]; then
      fault=slurm cause="Slurm did not start $1 in ${SLURM_PATIENCE} seconds: ${said}. Submit the job again."
      ((SECONDS - began < SLURM_PATIENCE)) || break
    else
      fault=benchmark cause="Slurm refused to start $1: ${said}. Check the job's directives and srunOptions."
      # A controller that has just restarted refuses sound steps, until their nodes have registered again.
      [[ "${said}" == 'Unable to create'* ]] || break
      ((++refusals < 10 && SECONDS - began < SLURM_PATIENCE)) || break
    fi
    printf '[%(%T)T] %s\n' -1 "Slurm did not start $1, so trying again: ${said}" >>"${RUN_DIR}/job.log"
    : >"${log}"
    : >"${RUN_SCRATCH}/$1.retried"
    sleep 3 &
    wait $!
  done
  printf '%s\n' "${cause}" "--fault=${fault}" >"${RUN_SCRATCH}/$1.unstarted"
  exit "${status}"
}

# why_no_step LOG: prints srun's complaint, or fails if a task has started.
why_no_step() {
  local said line='([^'$'\n'']*)'
  said=$(head -c 4096 "$1" | tr -d '\0')
  [[ ! "${said}" =~ benchsmith:\ on|Node\ failure ]] || return 1
  if [[ ! "${said}" =~ srun:\ error:\ ((Unable\ to\ (confirm|create)|Task\ launch\ for)${line}) ]]; then
    [[ ! "${said}" =~ StepId=|:\ tasks?\ [0-9] && "${said}" =~ srun:\ ((error|fatal|unrecognized|option)${line}) ]] || return 1
  fi
  echo "${BASH_REMATCH[1]}"
}

stop_launched() {
  local pid
  trap '' TERM
  pid=$(jobs -rp)
  [[ -n "${pid}" ]] || exit 143
  echo >&"${input}"
  outwait "${grace}" "${pid}"
  kill "${pid}" 2>/dev/null && outwait 2 "${pid}" && kill -KILL "${pid}" 2>/dev/null
  exit 143
}

# A step that srun never made says nothing about its node or its process.
fail_if_unstarted() {
  local -a report
  [[ -f "${RUN_SCRATCH}/$1.unstarted" ]] || return 0
  mapfile -t report <"${RUN_SCRATCH}/$1.unstarted"
  fail "${report[@]}"
}
