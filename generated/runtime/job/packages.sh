#!/bin/bash
# Python packages that are downloaded or built once, however many containers and jobs want them.
# They stay in a shared folder, which comes first on each process's Python path, so no container is written to.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

declare -gA GROUP_PACKAGES=()
# A job that prepares others has its own, which may set the caller's `is_left_out`.
INSTALL_STEP=run

# install_packages NAME --cache FOLDER --groups GROUP[,GROUP]... --node INDEX [--root] [--after FILE]...
#   [--git REPOSITORY REVISION] [--index URL] [NAME=VALUE]... -- ARGUMENT...
# The groups share an image. packages/install.py runs in it with the arguments, after the first group's setup script,
# which is the file named by --after.
install_packages() {
  local name=$1 cache=$3 node=$7 label=$1 commit folder seen group is_left_out=false
  local -a groups root=() inputs=() index=() variables=() source=()
  IFS=, read -ra groups <<<"$5"
  shift 7
  phase "${name}"
  while [[ "$1" != -- ]]; do
    case $1 in
      --root) root=(--root) ;;
      --after) inputs+=("${COPY_OF[$2]:-$2}") && shift ;;
      --index) index=(--index "$2") && shift ;;
      --git)
        find_commit "$2" "$3"
        label+=-${commit:0:12} source=(--git "$2" "${commit}")
        shift 2
        ;;
      *) variables+=("$1") ;;
    esac
    shift
  done
  source+=("${@:2}")
  locate_packages "${label}"
  if has_packages "${folder}"; then note "Using ${folder}"; else install_once run_install; fi
  [[ "${is_left_out}" == false ]] || return 0
  ((${#GROUP_IMAGE[@]} == 0)) || add_mount "${folder}" "${seen}" ro
  for group in "${groups[@]}"; do GROUP_PACKAGES[${group}]=${seen}/site; done
  cp "${folder}/installed.json" "${RUN_DIR}/logs/installed-${name}-${groups[0]}.json"
}

# locate_packages LABEL: sets the caller's `folder`, and `seen` to where a process sees it.
locate_packages() {
  local digest
  digest=$(describe_install | sha256sum)
  folder=${cache}/$1-${IMAGE_ARCH:-${HOSTTYPE}}-${digest:0:16} seen=${folder}
  ((${#GROUP_IMAGE[@]} == 0)) || seen=/benchsmith-packages/${folder##*/}
}

# find_commit REPOSITORY REVISION: sets the caller's `commit`. A branch or tag is looked up, since it can move.
find_commit() {
  commit=$2
  [[ ! "$2" =~ ^[0-9a-f]{7,40}$ ]] || return 0
  # Every image of a job gets the same one.
  local found=${RUN_SCRATCH}/${name}.commit
  if [[ ! -f "${found}" ]]; then
    # Git matches the end of a name, so a bare main would find feature/main too.
    local -a refs=("refs/heads/$2" "refs/tags/$2" "refs/$2")
    [[ "$2" != HEAD && "$2" != refs/* ]] || refs=("$2")
    await "${RUN_DIR}/logs/git.out" env GIT_TERMINAL_PROMPT=0 git ls-remote --exit-code -- "$1" "${refs[@]}"
    ((EXIT_CODE == 0)) || fail_with_log git "Could not find $2 in $1. Name a commit, or a branch or tag that it has."
    grep -Eom 1 '^[0-9a-f]{40}' "${RUN_DIR}/logs/git.out" >"${found}"
  fi
  commit=$(<"${found}")
}

# All that the result depends on: the source, the setup script, and what the image or the node already has.
describe_install() {
  local file image=${GROUP_IMAGE[${groups[0]}]}
  printf '%s\n' "${source[@]}"
  for file in "${inputs[@]}"; do [[ ! -f "${file}" ]] || cat "${file}"; done
  if [[ -n "${image}" ]]; then
    stat -Lc '%n %s %Y' "${image}"
  else
    env "${variables[@]}" python3 -B "${JOB_RUNTIME}/packages/present.py"
  fi
}

list_packages() {
  find "$1/site" "$1/installed.json" -name __pycache__ -prune -o -type f -printf '%P %s\n' | LC_ALL=C sort
}

# Scratch file systems purge old files one by one, and Python would then take the image's own module in silence.
has_packages() {
  [[ -f "$1/contents" && "$(list_packages "$1" 2>/dev/null)" == "$(<"$1/contents")" ]]
}

run_install() {
  "${INSTALL_STEP}" "install_${groups[0]}" --group "${groups[0]}" --node "${node}" "${root[@]}" \
    --temp "${JOB_TEMP}-install" "${variables[@]}" python3 -B "${JOB_RUNTIME}/packages/install.py" "$1" \
    --work "${JOB_TEMP}-install" "${index[@]}" "${source[@]}"
}

# install_once FUNCTION, which is given a folder to fill, and sets EXIT_CODE.
install_once() {
  local private=${folder}.${JOB_TEMP##*/}.part target=${seen}
  # In two steps for Bash 4.4, as in prepare_step.
  local -a job_mounts=("${CONTAINER_MOUNTS[@]}")
  local -a CONTAINER_MOUNTS=("${job_mounts[@]}")
  mkdir -p "${cache}" || true
  take_lock "${folder}.lock" "${private}"
  if ! has_packages "${folder}"; then
    note "Installing ${name} into ${folder}"
    # Left by jobs that were killed outright.
    find "${cache}" -maxdepth 1 -name "${folder##*/}.*.part" -mtime +0 -exec rm -rf {} + || true
    mkdir "${private}"
    if ((${#GROUP_IMAGE[@]})); then add_mount "${private}" "${seen}"; else target=${private}; fi
    "$1" "${target}"
    ((EXIT_CODE == 0)) || { release_lock && return; }
    list_packages "${private}" >"${private}/contents"
    # A job that gave up waiting may have finished first, and others may be running from its folder.
    has_packages "${folder}" || { rm -rf "${folder}" && mv -T "${private}" "${folder}"; }
  fi
  release_lock
}
