# Completion for whet in fish. whet itself knows the candidates; with none, files are offered.
function __whet_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] --complete $words[2..-1] "$current" 2>/dev/null
end
complete -c whet -n '__whet_candidates | string length -q' -f -a '(__whet_candidates)'
