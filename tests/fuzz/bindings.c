/* Random calls of the language. An input is a list of choices in a grammar, whose every part now
 * and then gives way to a value of the wrong type, a handle kept from anywhere, or a huge number.
 * Errors are caught, so that later calls meet whatever a failed one left behind. */
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { DEEPEST = 7, CHOICES = 400, WILD_ONE_IN = 24 };

/* "$x" stands for one of the forms of rule x, between which stand '@'. The first form of a rule
 * comes to an end. "$#" is a number that is new each time, and "$F" the target's family. */
static const char *const rules[128] = {
    ['?'] =
        "nil@kept($n)@kept($n)@kept($n)@$h@$h@$n@$v@$a@$l@$t@$c@true@false@{}@{$?}@{$?, $?}@"
        "{[$?] = $?}@cycle@''@'i'@'a.b'@'%s%n'@'\\0'@('x'):rep(70)@('x'):rep(5000)@print@k@s@"
        "other@whet@function() return $? end@function() $B end@$m@coroutine.create(print)@"
        "setmetatable({}, {__index = function() return $? end, __len = function() return $? end,"
        " __tostring = function() return $? end, __name = $?})",
    ['h'] = "0@-1@-2@0.5@65@1000@1 << 20@1 << 30@1 << 31@1 << 32@1 << 40@1 << 62@-(1 << 62)@"
            "math.maxinteger@math.mininteger@1e308@5e-324@math.huge@0/0",
    ['n'] = "1@2@4@3@8@1@2@4@0@5@16@$h",
    ['t'] = "whet.f64@whet.f32@whet.i32@whet.u8@whet.i8@whet.i16@whet.i64@whet.u32@whet.u64",
    ['m'] = "{n}@{$n}@{m, n}@{$n, $n}@{}@{n + $n}@{n * m}@{{$i, $i}}@{$i, $i, from = $i}@"
            "{m, n, order = 'column'}@whet.dimension($i, $i)@$a.shape@{n, n, n, n, n, n, n, $i}",
    ['i'] =
        "i@j@i@j@n@m@$n@($i + $n)@($i - $i)@($i + $i)@($i * $n)@($i * $i)@($i // $n)@($i // $i)@"
        "($i % n)@($i % $n)@(-$i)@($i << $n)@($i >> $i)@($i & $i)@p[$i]@whet.min($i, $i)@"
        "whet.max($i, $i)@whet.clamp($i, 0, n - 1)@whet.index($i)@whet.select($c, $i, $i)",
    ['a'] = "y@x@a@t@y@a@p@w[j]@z[j]@z[$i]@keep(whet.padded($a, $v))@keep(whet.view($a, $m))@"
            "keep(whet.constant('c', $t, {$n, $n, $n}))@whet.constant('c', $t, {{$n}, {$n}}, $m)",
    ['v'] = "x[i]@c@$a[$i]@$a[$i]@w[$i][$i]@v.v@$n@$i@($v + $v)@($v - $v)@($v * $v)@($v / $v)@"
            "($v // $v)@($v % $v)@($v ^ $n)@(~$v)@keep($v)@whet.cast($t, $v)@whet.min($v, $v)@"
            "whet.select($c, $v, $v)@whet.sqrt($v)@whet.abs($v)@whet.round($v)@whet.atan2($v, $v)",
    ['c'] = "whet.lt(i, j)@whet.lt($i, $i)@whet.eq($i, $i)@whet.ge($v, $v)@whet.ne(n % $n, 0)@"
            "whet.all($c, $c)@whet.any{$c, $c}@whet.none($c)",

    /* The algorithm. */
    ['B'] = "try(function() $S end)\n@$B$B@$B$B$B",
    ['S'] = "y[i] = x[i]@$a[$i] = $v@z[j][i] = $v@a[i] = a[i] + $v@v.v = v.v + $v@t[i] = $v@"
            "a[$i] = whet.max(a[$i], $v)@a[p[i]] = a[p[i]] + $v@a[i], a[j] = a[j], a[i]@"
            "local v = keep(whet.var($t, $v)) $B@local t = keep(whet.array('t', $t, $m)) $B@"
            "for i in whet.loop('l$#', $i, $i) do keep(i) $B end@"
            "for j in whet.range('l$#', 0, $i) do $B end@"
            "for j in keep(whet.loop('l$#', 0, m)) do $S end@"
            "whet.when($c, function() $B end)@whet.when($c, function() $S end, function() $B end)@"
            "whet.repeat_while(function() return $c end, function() $B end)@"
            "whet.scope('inner', function() $S end)@whet.call(other, {from = $a, to = $a, n = $i})@"
            "whet.call($?, {[2] = $a, [3] = $a}, $?)@$W",
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma) */
    ['W'] = "keep($?)@kept($n)($?, $?)@keep(kept($n)[$?])@kept($n)[$?] = $?@tostring(kept($n))@"
            "keep(kept($n) == $?)@for _ in pairs($?) do end@keep(next($?, $?))@error($?)@"
            "keep(any(whet, $n + $n)($?, $?, $?))@keep(coroutine.wrap(function() $S end))()@"
            "coroutine.yield()@keep(require($?))@rawset($?, $?, $?)@collectgarbage()@$D@$P@$S",

    /* Declarations. */
    ['D'] = "k:flops($i)@keep(k:size('s$#', $n, {min = $n, max = $n}))@k:tolerance($n)@"
            "keep(k:scalar('c$#', $t, $n))@keep(k:input('x$#', $t, $m))@keep(k:inout($?, $t, $m))@"
            "k:knobs{first = $K, second = $K}@k:algorithm($?)@k:schedule($?, $?)@$N@"
            "k:data(function(data, sizes, random) keep(data.w) data.w[$n][$n] = random($n) "
            "data.p[$n] = $n keep(#data.x) $B end)@keep(whet.view($a, $m))@$W",
    ['K'] = "{1, 2}@$n@{$n, $n, $n}@{true, 'text'}",
    ['N'] = "k:native('c', {source = '', args = {$A, $A, y, z, a}, align = $n, flags = $?})@"
            "k:native('fortran', {file = {'a'}, defines = {A = $i, B = $n}, returns = $a})@"
            "k:native('opencl', {source = '', grid = $G, args = {$A, y, z, a}})@"
            "k:native('cuda', {source = '', grid = $G, symbols = {table = $a}, entry = $?})@"
            "k:native('hls', {source = function(n, knob) return $? end, knobs = {flags = $K}})",
    ['A'] = "n@$a@$i@'m'@{$i, $t}@{c, $t, by_address = true}@{scratch_bytes = $i}@{text = 'N'}",
    ['G'] = "{global = n}@{global = {$i, $i}, items = {$n, $n}}@{groups = $i, items = $n}",

    /* The schedule. */
    ['Q'] = "try(function() $P end)\n@$Q$Q@$Q$Q$Q",
    ['l'] = "'i'@'j'@any(s:loops(), $n)@any(s:loops(), $n)@any(s:loops(), $n)@'again'",
    ['d'] = "x@w@y@z@a@'t'@any(s:arrays(), $n)@any(s:arrays(), $n)",
    ['r'] = "nil@{reduce = 'private'}@{reduce = 'atomic'}@{reduce = 'serial'}@{reduce = 'colour'}@"
            "{reduce = {[$d] = 'owner'}}",
    ['e'] = "'automatic'@'private'@'local'@'global'@'bram'@'uram'",
    ['x'] = "'group.x'@'item.x'@'group.y'@'item.y'@'item.z'",
    ['o'] = "nil@{memory = $e}@{order = {$n, $n}}@{layout = {$l, $l}}@{pad = $n}@{buffers = $n}@"
            "{slide = true}@{slide = $l}@{along = $l, halo = false}",
    ['P'] =
        "keep(s:split($l, $n))@keep(s:split($l, {parts = $n}))@s:split($l, {size = $n, shift = "
        "$n})@"
        "s:vectorize(select(2, s:split($l, $n)), $r)@s:unroll((select(2, s:split($l, $n))))@"
        "s:bind(select(2, s:split($l, $n)), $x, $r)@s:replicate((s:split($l, {parts = $n})))@"
        "s:reorder($l, $l)@s:reorder{$l, $l, $l}@keep(s:peel($l, {first = $n, last = $n}))@"
        "s:unroll($l, $n)@keep(s:collapse($l, $l))@s:fuse($l, $l)@s:shift($l, $n, $l)@"
        "s:shift($l, $n)@keep(s:fission($l, $l, {after = true}))@keep(s:stage($d, $l, $o))@"
        "keep(s:stage($d, $l, $o))@s:stage($d, nil, $o)@s:compute_at($d, $l)@s:shrink($d)@"
        "s:place($d, $e)@s:prefetch($d, $l, $n)@s:prefetch($d, $l, $n, $l)@s:stream($d)@"
        "s:vectorize($l, $r)@s:parallel($l, $r)@s:bind($l, $x, $r)@s:pipeline($l, $n, $r)@"
        "s:dataflow($l)@s:replicate($l, {dies = {$n}})@s:partition($d, {dim = $n, factor = $n})@"
        "s:port($d, 'axi', {width = 64 * $n, bank = $n, stripes = $n})@s:port($d, 'fifo')@"
        "s:port($d, 'ram', {ports = $n, bank = function() $P return $n end})@s:assume($c)@"
        "s:assume{independent = $l, array = $d}@s:try(function() $P $P end)@s:reject('no')@"
        "keep(s:scope('inner')):loop($l)@keep(s:array($d)).shape[1] = 1@keep(s:outline())@"
        "s:dependence($l)@s:check()@s:note($?)@$W",
    ['w'] = "function(tile) return tile end@function(tile, n) return $? end@{'tile', $?}@{$w, $w}",
    ['E'] = "@@@@try(function() $D end)\n",
    ['Y'] = "k:schedule('$F', {apply = function(given) s = given\n$Q$Q end})",
    ['Z'] = "$Y@$Y@$Y@$Y@$Y@$Y@"
            "k:schedule('$F', {knobs = {tile = $K, clock = 100 * $n}, where = $w, start = {tile = "
            "$n}})@",
};

static const char file[] =
    "local whet = require 'whet'\n"
    "local pool, cycle, try = {}, {}, pcall\n"
    "cycle[1] = cycle\n"
    "local function keep(...) table.move({...}, 1, 2, #pool + 1, pool) return ... end\n"
    "local function kept(place) return pool[#pool - place % 7] end\n"
    "local function any(list, place)\n"
    "  local items = {} for _, item in pairs(list) do table.insert(items, item) end\n"
    "  return items[place * 5 % #items + 1]\n"
    "end\n"
    "local other = whet.kernel 'other'\n"
    "local length = keep(other:size('n', 4))\n"
    "local from, to = other:input('from', whet.f64, {length}), other:inout('to', whet.f64, "
    "{length})\n"
    "other:algorithm(function() for e in whet.loop('e', 0, length) do to[e] = keep(from[e]) end "
    "end)\n"
    "local k, s = whet.kernel 'random', nil\n"
    "local n, m, c = k:size('n', 12), k:size('m', 8), k:scalar('c', whet.f64, 2)\n"
    "local x, w = k:input('x', whet.f64, {n}), k:input('w', whet.f64, {m, n})\n"
    "local y, z = k:output('y', whet.f64, {n}), k:output('z', whet.f32, {m, n})\n"
    "local a, p = k:inout('a', whet.f64, {n}), k:input('p', whet.i32, {n})\n"
    "local i, j, t, v = 0, 0, a, nil\n"
    "$E$E"
    "k:algorithm(function()\n"
    "local t, v = whet.array('t', whet.f64, {n}), whet.var(whet.f64)\n"
    "for j in whet.loop('j', 0, m) do for i in whet.loop('i', 0, n) do\n"
    "z[j][i] = w[j][i]\n$B"
    "end end\n"
    "for i in whet.loop('again', 0, n) do\ny[i] = x[i]\n$B"
    "end\n"
    "end)\n"
    "$Z\n"
    "return k\n";

typedef struct {
    Bytes choices;
    size_t used;
    const char *family;
    int numbers;
    Text text;
} Writer;

/* Once the input is used up, every choice is the first. */
static int choose(Writer *writer, int count)
{
    const unsigned char *bytes = writer->choices.data;
    return writer->used < writer->choices.size ? bytes[writer->used++] % count : 0;
}

static void write_form(Writer *writer, const char *form, int depth);

static void write_rule(Writer *writer, int letter, int depth)
{
    if (strchr("SPWD", letter))
        text_append(&writer->text, ";");
    bool is_value = letter >= 'a' || strchr("KAG", letter);
    if (is_value && depth < DEEPEST && choose(writer, WILD_ONE_IN) == WILD_ONE_IN - 1) {
        write_form(writer, "($?)", depth);
        return;
    }
    const char *form = rules[letter];
    int count = 1;
    for (const char *at = form; *at; at++)
        count += *at == '@';
    for (int skipped = depth < DEEPEST ? choose(writer, count) : 0; skipped > 0; skipped--)
        form = strchr(form, '@') + 1;
    write_form(writer, form, depth + 1);
}

static void write_form(Writer *writer, const char *form, int depth)
{
    for (;; form += 2) {
        int length = (int)strcspn(form, "$@");
        text_append(&writer->text, "%.*s", length, form);
        form += length;
        if (*form != '$')
            return;
        if (form[1] == '#')
            text_append(&writer->text, "%d", ++writer->numbers);
        else if (form[1] == 'F')
            text_append(&writer->text, "%s", writer->family);
        else
            write_rule(writer, form[1], depth);
    }
}

static Bytes expand(Arena *arena, Bytes input)
{
    static const char *const targets[][2] = {
        {"cpu", "cpu"}, {"cpu general", "cpu"},      {"fortran", "cpu"}, {"fortran general", "cpu"},
        {"gpu", "gpu"}, {"gpu cuda general", "gpu"}, {"amd", "fpga"},    {"altera", "fpga"}};
    Writer writer = {input, .text = {.arena = arena}};
    const char *const *target = targets[choose(&writer, COUNT_OF(targets))];
    writer.family = target[1];
    text_append(&writer.text, "-- %s\n", target[0]);
    write_form(&writer, file, 0);
    return (Bytes){writer.text.bytes, writer.text.length};
}

static Bytes sample(Arena *arena, Random *random)
{
    char *choices = arena_allocate(arena, CHOICES);
    for (int i = 0; i < CHOICES; i++)
        choices[i] = (char)random_next(random);
    return (Bytes){choices, CHOICES};
}

const FuzzSubject fuzz_bindings = {"bindings", "random.lua",     60,    sample,
                                   NULL,       fuzz_read_kernel, expand};
