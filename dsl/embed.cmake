# Writes OUTPUT, a C file whose ARRAY holds each file that the file LIST names, by its path from ROOT.
file(READ ${LIST} scripts)
set(rows "")
foreach(script IN LISTS scripts)
  file(RELATIVE_PATH name ${ROOT} ${script})
  file(READ ${script} digits HEX)
  string(LENGTH "${digits}" length)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND rows "    {\"${name}\", \"${bytes}\", ${length} / 2},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"dsl/state/sources.h\"\n\n"
                     "const SourceFile ${ARRAY}[] = {\n${rows}    {0},\n};\n")
