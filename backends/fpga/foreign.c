#include "backends/fpga/foreign.h"

#include <stdlib.h>

const char *foreign_vitis_headers(Arena *arena)
{
    const char *root = getenv("XILINX_HLS");
    return root && *root ? arena_format(arena, "%s/include/", root) : NULL;
}

// clang-format off
static const char stream_text[] =
    "// As in Vitis's C simulation, processes run one after another, so a stream has no bound.\n"
    "#pragma once\n"
    "#include <deque>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "\n"
    "namespace hls {\n"
    "template <typename T, int DEPTH = 0> class stream;\n"
    "\n"
    "template <typename T> class stream<T, 0> {\n"
    "public:\n"
    "    stream(const char *label = \"a stream\") : name(label) {}\n"
    "    stream(const stream &) = delete;\n"
    "    bool empty() const { return words.empty(); }\n"
    "    bool full() const { return false; }\n"
    "    size_t size() const { return words.size(); }\n"
    "    T read()\n"
    "    {\n"
    "        if (empty()) {\n"
    "            fprintf(stderr, \"%s is read while empty, which would hang the design\\n\", name);\n"
    "            abort();\n"
    "        }\n"
    "        T word = words.front();\n"
    "        words.pop_front();\n"
    "        return word;\n"
    "    }\n"
    "    void read(T &word) { word = read(); }\n"
    "    bool read_nb(T &word) { return !empty() && (read(word), true); }\n"
    "    void write(const T &word) { words.push_back(word); }\n"
    "    bool write_nb(const T &word) { return write(word), true; }\n"
    "    void operator>>(T &word) { read(word); }\n"
    "    void operator<<(const T &word) { write(word); }\n"
    "\n"
    "private:\n"
    "    const char *name;\n"
    "    std::deque<T> words;\n"
    "};\n"
    "\n"
    "template <typename T, int DEPTH> class stream : public stream<T, 0> {\n"
    "public:\n"
    "    stream(const char *label = \"a stream\") : stream<T, 0>(label) {}\n"
    "};\n"
    "}\n";

static const char vector_text[] =
    "#pragma once\n"
    "#include <stddef.h>\n"
    "\n"
    "#define WHET_LANEWISE(op) \\\n"
    "    vector &operator op##=(const vector &other) \\\n"
    "    { \\\n"
    "        for (size_t lane = 0; lane < N; lane++) \\\n"
    "            lanes[lane] op##= other[lane]; \\\n"
    "        return *this; \\\n"
    "    } \\\n"
    "    friend vector operator op(vector one, const vector &other) { return one op##= other; }\n"
    "\n"
    "namespace hls {\n"
    "template <typename T, size_t N> struct vector {\n"
    "    T lanes[N];\n"
    "    vector() = default;\n"
    "    vector(const T &value)\n"
    "    {\n"
    "        for (T &lane : lanes)\n"
    "            lane = value;\n"
    "    }\n"
    "    T &operator[](size_t lane) { return lanes[lane]; }\n"
    "    const T &operator[](size_t lane) const { return lanes[lane]; }\n"
    "    WHET_LANEWISE(+) WHET_LANEWISE(-) WHET_LANEWISE(*) WHET_LANEWISE(/) WHET_LANEWISE(%)\n"
    "    WHET_LANEWISE(&) WHET_LANEWISE(|) WHET_LANEWISE(^) WHET_LANEWISE(<<) WHET_LANEWISE(>>)\n"
    "};\n"
    "}\n";

static const char math_text[] =
    "#pragma once\n"
    "#include <math.h>\n"
    "\n"
    "namespace hls {\n"
    "using namespace std;\n"
    "using ::cosf, ::expf, ::fabsf, ::logf, ::powf, ::sinf, ::sqrtf;\n"
    "}\n";
// clang-format on

const SimulationHeader foreign_simulation_headers[] = {
    {"hls_stream.h", stream_text}, {"hls_vector.h", vector_text}, {"hls_math.h", math_text}, {0}};
