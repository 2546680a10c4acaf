#compdef whet
# Completion for whet in zsh. whet itself knows the candidates; with none, files are offered.
local -a candidates
candidates=(${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -S '' -- ${(M)candidates:#*/}
compadd -- ${candidates:#*/}
(($#candidates)) || _files
