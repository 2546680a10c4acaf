#include "backends/fpga/xclbin.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char magic[8];
    int32_t signature_length;
    uint8_t reserved[28], key_block[256];
    uint64_t unique_id, length, time, rom_time;
    uint16_t version_patch;
    uint8_t version_major, version_minor;
    uint16_t mode, actions;
    uint8_t rom_uuid[16];
    char platform[64];
    uint8_t uuid[16];
    char debug_name[16];
    uint32_t section_count;
} Header;

typedef struct {
    uint32_t kind;
    char name[16];
    uint64_t offset, size;
} Section;

/* The entries of sections that are tables. Each table starts with its count. */
typedef struct {
    uint8_t type, used, padding[6];
    uint64_t kilobytes, address;
    char tag[16];
} MemoryEntry;

typedef struct {
    int32_t parameter, unit, memory;
} ConnectionEntry;

typedef struct {
    uint32_t type, properties;
    uint64_t address;
    char name[64];
} UnitEntry;

typedef struct {
    uint16_t megahertz;
    uint8_t type, padding[5];
    char name[128];
} ClockEntry;

_Static_assert(sizeof(Header) == 456 && sizeof(Section) == 40 && sizeof(MemoryEntry) == 40 &&
                   sizeof(UnitEntry) == 80 && sizeof(ClockEntry) == 136,
               "the sizes in xclbin.h");

enum { MEMORY_DDR4 = 1, MEMORY_HBM = 6, UNIT_KERNEL = 1, CLOCK_DATA = 1 };
enum { FIRST_UNIT_ADDRESS = 0x1800000, UNIT_ADDRESSES = 0x10000, FIRST_REGISTER = 0x10 };

static const char magic[8] = "xclbin2";

static Section section_at(Bytes file, uint32_t index)
{
    Section section;
    memcpy(&section, (const char *)file.data + sizeof(Header) + index * sizeof section,
           sizeof section);
    return section;
}

Bytes xclbin_section(const Xclbin *xclbin, uint32_t kind)
{
    for (uint32_t i = 0; i < ((const Header *)xclbin->file.data)->section_count; i++) {
        Section section = section_at(xclbin->file, i);
        if (section.kind == kind)
            return (Bytes){(const char *)xclbin->file.data + section.offset, section.size};
    }
    return (Bytes){0};
}

/* The entries of a table, of which `*count` is -1 if they run past its end. */
static const char *open_table(Bytes table, size_t count_bytes, size_t first, size_t entry_bytes,
                              int64_t *count)
{
    uint32_t stated = 0;
    if (table.size >= count_bytes)
        memcpy(&stated, table.data, count_bytes);
    *count = stated == 0 || first + stated * entry_bytes <= table.size ? (int64_t)stated : -1;
    return *count > 0 ? (const char *)table.data + first : NULL;
}

static const char *find_damage(Bytes file)
{
    const Header *header = file.data;
    if (file.size < sizeof magic || memcmp(file.data, magic, sizeof magic) != 0)
        return "it does not start with \"xclbin2\"";
    if (file.size < sizeof *header || header->length > file.size)
        return "it was cut short";
    if (sizeof *header + header->section_count * sizeof(Section) > header->length)
        return "its list of sections runs past its end";
    for (uint32_t i = 0; i < header->section_count; i++) {
        Section section = section_at(file, i);
        if (section.offset > header->length || section.size > header->length - section.offset)
            return "a section runs past its end";
    }
    return NULL;
}

static const char *read_tables(Arena *arena, Xclbin *xclbin)
{
    int64_t units, clocks, memories, connections;
    const char *unit_entries =
        open_table(xclbin_section(xclbin, XCLBIN_UNITS), 4, 8, sizeof(UnitEntry), &units);
    const char *clock_entries =
        open_table(xclbin_section(xclbin, XCLBIN_CLOCKS), 2, 2, sizeof(ClockEntry), &clocks);
    open_table(xclbin_section(xclbin, XCLBIN_MEMORIES), 4, 8, sizeof(MemoryEntry), &memories);
    const char *connection_entries = open_table(xclbin_section(xclbin, XCLBIN_CONNECTIONS), 4, 4,
                                                sizeof(ConnectionEntry), &connections);
    if (units < 0 || clocks < 0 || memories < 0 || connections < 0)
        return "a table runs past the end of its section";
    if (xclbin_section(xclbin, XCLBIN_METADATA).size == 0)
        return "it has no description of its kernels";
    for (int64_t i = 0; i < connections; i++) {
        ConnectionEntry connection;
        memcpy(&connection, connection_entries + i * sizeof connection, sizeof connection);
        if (connection.unit < 0 || connection.unit >= units || connection.memory < 0 ||
            connection.memory >= memories)
            return "a connection names a unit or a bank that it lacks";
    }
    for (int64_t i = 0; i < units; i++) {
        UnitEntry unit;
        memcpy(&unit, unit_entries + i * sizeof unit, sizeof unit);
        if (unit.type == UNIT_KERNEL)
            LIST_PUSH(arena, xclbin->units, arena_format(arena, "%.64s", unit.name));
    }
    for (int64_t i = 0; i < clocks && xclbin->clock_mhz == 0; i++) {
        ClockEntry clock;
        memcpy(&clock, clock_entries + i * sizeof clock, sizeof clock);
        xclbin->clock_mhz = clock.type == CLOCK_DATA ? clock.megahertz : 0;
    }
    return NULL;
}

bool xclbin_read(Arena *arena, const char *path, Xclbin *xclbin, Diagnostic *diagnostic)
{
    *xclbin = (Xclbin){0};
    if (!file_read(arena, path, &xclbin->file, diagnostic))
        return false;
    const char *damage = find_damage(xclbin->file);
    if (!damage)
        damage = read_tables(arena, xclbin);
    return !damage || diagnose(diagnostic, (Position){path, 0},
                               "this is not a sound xclbin: %s; link the design again", damage);
}

bool xclbin_check_units(const Xclbin *xclbin, const char *path, const char *entry, int units,
                        Diagnostic *diagnostic)
{
    Arena arena = {0};
    bool whole = true;
    for (int unit = 0; whole && unit < units; unit++) {
        const char *name = wiring_unit_name(&arena, entry, unit);
        whole =
            name_list_has(xclbin->units, arena_format(&arena, "%s:%s", entry, name)) ||
            diagnose(diagnostic, (Position){path, 0},
                     "it has no compute unit %s, so it is another design's; link this one again",
                     name);
    }
    arena_release(&arena);
    return whole;
}

static Bytes make_table(Arena *arena, const void *entries, int count, size_t first,
                        size_t entry_bytes)
{
    /* XRT's structures declare one entry, even for an empty table. */
    size_t size = first + (size_t)(count ? count : 1) * entry_bytes;
    char *table = arena_allocate(arena, size);
    memcpy(table, &count, first < sizeof count ? first : sizeof count);
    if (count)
        memcpy(table + first, entries, (size_t)count * entry_bytes);
    return (Bytes){table, size};
}

static Bytes describe_memories(Arena *arena, const Board *board)
{
    MemoryEntry *entries = ARENA_NEW(arena, MemoryEntry, board->bank_count);
    uint64_t address = 0;
    for (int i = 0; i < board->bank_count; i++) {
        const Bank *bank = &board->banks[i];
        entries[i].type = bank->kind == BANK_HBM ? MEMORY_HBM : MEMORY_DDR4;
        entries[i].used = 1;
        entries[i].kilobytes = (uint64_t)bank->bytes / 1024;
        entries[i].address = address;
        snprintf(entries[i].tag, sizeof entries[i].tag, "%.15s", bank->name);
        address += (uint64_t)bank->bytes;
    }
    return make_table(arena, entries, board->bank_count, 8, sizeof *entries);
}

static Bytes describe_units(Arena *arena, const char *entry, const Wiring *wiring)
{
    UnitEntry *entries = ARENA_NEW(arena, UnitEntry, wiring->unit_count);
    for (int i = 0; i < wiring->unit_count; i++) {
        entries[i].type = UNIT_KERNEL;
        entries[i].address = FIRST_UNIT_ADDRESS + (uint64_t)i * UNIT_ADDRESSES;
        snprintf(entries[i].name, sizeof entries[i].name, "%s:%s", entry,
                 wiring_unit_name(arena, entry, i));
    }
    return make_table(arena, entries, wiring->unit_count, 8, sizeof *entries);
}

static Bytes describe_connections(Arena *arena, const Wiring *wiring)
{
    LIST(ConnectionEntry) entries = {0};
    for (int i = 0; i < wiring->unit_count * wiring->pin_count; i++)
        if (wiring->banks[i] >= 0)
            LIST_PUSH(
                arena, entries,
                (ConnectionEntry){i % wiring->pin_count, i / wiring->pin_count, wiring->banks[i]});
    return make_table(arena, entries.items, entries.count, 4, sizeof(ConnectionEntry));
}

/* XRT reads a value from a variadic call by its type's name, or else by its size. */
static Bytes describe_kernel(Arena *arena, const char *entry, const Wiring *wiring)
{
    Text xml = {.arena = arena};
    text_append(&xml,
                "<project><platform><device><core>\n"
                "<kernel name=\"%s\" hwControlProtocol=\"ap_ctrl_hs\">\n"
                "<port name=\"M\" mode=\"master\" dataWidth=\"512\"/>\n"
                "<port name=\"S\" mode=\"slave\" range=\"0x1000\" dataWidth=\"32\"/>\n",
                entry);
    for (int i = 0; i < wiring->pin_count; i++) {
        const Pin *pin = &wiring->pins[i];
        bool is_buffer = pin->kind == PARAMETER_BUFFER;
        int bytes = is_buffer || type_bytes(pin->type) == 8 ? 8 : 4;
        text_append(&xml,
                    "<arg name=\"%s\" id=\"%d\" addressQualifier=\"%d\" port=\"%s\" size=\"0x%x\" "
                    "offset=\"0x%x\" hostSize=\"0x%x\" type=\"%s%s\"/>\n",
                    pin->name, i, is_buffer, is_buffer ? "M" : "S", bytes, FIRST_REGISTER + 12 * i,
                    bytes, print_c_type(pin->type), is_buffer ? "*" : "");
    }
    for (int i = 0; i < wiring->unit_count; i++)
        text_append(&xml,
                    "<instance name=\"%s\"><addrRemap base=\"0x%x\" port=\"S\"/></instance>\n",
                    wiring_unit_name(arena, entry, i), FIRST_UNIT_ADDRESS + i * UNIT_ADDRESSES);
    text_append(&xml, "</kernel></core></device></platform></project>\n");
    return (Bytes){xml.bytes, xml.length};
}

static size_t aligned(size_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

Bytes xclbin_describe(Arena *arena, const Board *board, const char *entry, const Wiring *wiring)
{
    ClockEntry clock = {(uint16_t)lround(wiring->clock_mhz), CLOCK_DATA, .name = "DATA_CLK"};
    const struct {
        uint32_t kind;
        Bytes contents;
    } parts[] = {
        {XCLBIN_MEMORIES, describe_memories(arena, board)},
        {XCLBIN_UNITS, describe_units(arena, entry, wiring)},
        {XCLBIN_CONNECTIONS, describe_connections(arena, wiring)},
        {XCLBIN_METADATA, describe_kernel(arena, entry, wiring)},
        {XCLBIN_CLOCKS, make_table(arena, &clock, 1, 2, sizeof clock)},
    };
    int count = COUNT_OF(parts);
    size_t offset = sizeof(Header) + (size_t)count * sizeof(Section), length = offset;
    for (int i = 0; i < count; i++)
        length += aligned(parts[i].contents.size);

    Header *header = arena_allocate(arena, length);
    Section *sections = (Section *)(header + 1);
    Key identity = {0};
    for (int i = 0; i < count; i++) {
        sections[i].kind = parts[i].kind;
        sections[i].offset = offset;
        sections[i].size = parts[i].contents.size;
        memcpy((char *)header + offset, parts[i].contents.data, parts[i].contents.size);
        key_add(&identity, parts[i].contents.data, parts[i].contents.size);
        offset += aligned(parts[i].contents.size);
    }
    memcpy(header->magic, magic, sizeof magic);
    memcpy(header->uuid, identity.text, sizeof header->uuid);
    snprintf(header->platform, sizeof header->platform, "%.63s", board->platform);
    header->signature_length = -1;
    header->length = length;
    header->version_major = 2;
    header->section_count = (uint32_t)count;
    return (Bytes){header, length};
}
