#!/bin/bash
# use.sh FOLDER 'VARIABLE:PREBUILT:INSIDE...' COMMAND...: runs a worker with each cache in a part of the folder.
# It comes after the variables of the benchmark, the submitter and the image, and leaves alone those that they set.

# link_prebuilt PLACE TARGET FOLDER. A variable would otherwise hide what the image has in the cache's usual place.
link_prebuilt() {
  local package
  if [[ "$1" != \~/* ]]; then
    package=$(python3 -c 'import importlib.util as u, sys; print(u.find_spec(sys.argv[1]).submodule_search_locations[0])' "${1%%/*}")
    [[ -z "${package}" ]] || find "${package}/${1#*/}" -maxdepth 1 -name '*.so' -exec cp -sn -t "$2" {} +
  # Without a container, the home is the user's own, which other jobs may be writing to.
  elif [[ "$3" == /compile-cache && -d "${HOME}/${1#*/}" ]]; then
    cp -Rsn --no-preserve=mode "${HOME}/${1#*/}/." "$2"
  fi
}

use_caches() {
  local folder cache variable prebuilt inside
  local -a caches own=()
  folder=$(readlink -f "$1")
  read -ra caches <<<"$2"
  for cache in "${caches[@]}"; do
    IFS=: read -r variable prebuilt inside <<<"${cache}"
    [[ ! -v "${variable}" ]] || { own+=("${variable}") && continue; }
    mkdir -p "${folder}/${variable}/${inside}" || continue
    export "${variable}=${folder}/${variable}"
    [[ -z "${prebuilt}" ]] || link_prebuilt "${prebuilt}" "${folder}/${variable}/${inside}" "${folder}" 2>/dev/null
  done
  ((${#own[@]} == 0 || SLURM_LOCALID > 0)) ||
    echo "benchsmith: Warning: these are already set, so their caches are neither kept nor watched: ${own[*]}"
}

use_caches "$1" "$2"
exec "${@:3}"
