#!/bin/bash
# Like commands, such as those that start a role's workers, said once.

# repeat COUNT COMMAND [WORD | EACH WORD...]...
# Runs the command COUNT times. COUNT words follow every EACH, and each time takes the next of them in their place.
# The command sees these variables, so their names are long.
repeat() {
  local repeat_count=$1 repeat_turn repeat_at
  local -a repeat_words=("${@:2}") repeat_command
  for ((repeat_turn = 0; repeat_turn < repeat_count; repeat_turn++)); do
    repeat_command=()
    for ((repeat_at = 0; repeat_at < ${#repeat_words[@]}; repeat_at++)); do
      if [[ "${repeat_words[repeat_at]}" == EACH ]]; then
        repeat_command+=("${repeat_words[repeat_at + 1 + repeat_turn]}")
        repeat_at=$((repeat_at + repeat_count))
      else
        repeat_command+=("${repeat_words[repeat_at]}")
      fi
    done
    "${repeat_command[@]}"
  done
}
