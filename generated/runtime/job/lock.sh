#!/bin/bash
# A lock between jobs that share a file system. It is a folder, since flock does nothing on some NFS mounts.
# It only saves work: what is done under it is still safe when two jobs do it at once.

held_lock='' private_file=''

# take_lock FOLDER [PRIVATE_FILE], where the file is the holder's unfinished work and goes when the lock does.
take_lock() {
  local deadline=$((SECONDS + 3600)) announced=false refusal absences=0
  private_file=$2
  until refusal=$(mkdir "$1" 2>&1); do
    # Nobody holds it, time after time, so the folder is read-only, full or over its quota.
    [[ -d "$1" ]] && absences=0 || absences=$((absences + 1))
    ((absences < 5)) ||
      fail "Cannot write to ${1%/*}: ${refusal##*: }. Mend that, or choose another folder in the cluster's paths."
    ((SECONDS < deadline)) || return 0
    [[ "${announced}" == true ]] || say "Waiting for the job that holds $1"
    announced=true
    # The holder touches it every few seconds, so an old one was left by a job that was killed.
    find "$1" -maxdepth 0 -mmin +2 -delete 2>/dev/null || true
    pause 1
  done
  held_lock=$1
}

refresh_lock() {
  [[ -z "${held_lock}" ]] || touch -c "${held_lock}"
}

release_lock() {
  [[ -z "${private_file}" ]] || rm -rf "${private_file}"
  [[ -z "${held_lock}" ]] || rmdir "${held_lock}" 2>/dev/null || true
  held_lock='' private_file=''
}
