# shellcheck shell=bash
# Builds a root folder that shows only chosen parts of this machine. Call these in a private mount namespace.

# Usage: bind SOURCE TARGET
bind() {
  if [[ -d "$1" ]]; then
    mkdir -p "$2"
  elif [[ ! -e "$2" ]]; then
    mkdir -p "${2%/*}" && : >"$2"
  fi
  mount --no-mtab --rbind "$1" "$2"
}

# Usage: share ROOT PATH...
share() {
  local root="$1" path
  local -a links=()
  shift
  for path in "$@"; do
    if [[ -L "${path}" ]]; then
      links+=("${path}")
    elif [[ -e "${path}" ]]; then
      bind "${path}" "${root}${path}"
    fi
  done
  ((${#links[@]} == 0)) || cp --no-dereference --parents "${links[@]}" "${root}"
}

share_system() {
  share "$1" /bin /sbin /lib /lib64 /usr /etc /sys /proc
}
