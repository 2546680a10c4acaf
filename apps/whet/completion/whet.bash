# shellcheck shell=bash
# Completion for whet in bash. whet itself knows the candidates; with none, files are offered.
_whet() {
  local words
  # The x keeps an empty last word, and backslashes are read as the shell would read them.
  # shellcheck disable=SC2162
  read -a words <<<"${COMP_LINE:0:COMP_POINT}x"
  words[-1]=${words[-1]%x}
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
  [[ ! ${COMPREPLY[*]} =~ /|\.lua ]] || compopt -o filenames 2>/dev/null
  # Bash replaces only what follows the last = or : of a word.
  local kept=${words[-1]%"${words[-1]##*[=:]}"}
  COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}
complete -o default -F _whet whet
