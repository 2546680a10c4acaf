# shellcheck shell=bash
# The fenced blocks of a page, and the hardware that they need.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# extract_blocks PAGE FOLDER: writes each block to FOLDER/LINE.LANGUAGE, and what it needs to the
# same name with a dot before it.
extract_blocks() {
  mkdir -p "$2"
  awk -v folder="$2" '
    /^```/ {
      name = name ? "" : sprintf("%04d.%s", NR, substr($0, 4))
      if (name && previous ~ /^<!-- needs .* -->$/)
        print substr(previous, 12, length(previous) - 15) > (folder "/." name)
    }
    name && !/^```/ { print > (folder "/" name) }
    { previous = $0 }' "$1"
}

needs_of() {
  cat "${1%/*}/.${1##*/}"
}

# No test submits a job, even where there is Slurm.
can_run() {
  local needs
  [[ -e ${1%/*}/.${1##*/} ]] || return 0
  needs=$(needs_of "$1")
  case $needs in
  slurm) return 1 ;;
  opencl | cuda) needs+=:0 ;;
  opencl:[0-9] | cuda:[0-9]) ;;
  *) fail "$1 needs '$needs', which is neither a device nor slurm" ;;
  esac
  [[ -e $scratch/targets ]] || "$TEST_BUILD_DIR/whet" targets --json >"$scratch/targets"
  jq -e --arg name "$needs" 'any(.available and .target == $name)' "$scratch/targets" >/dev/null
}
