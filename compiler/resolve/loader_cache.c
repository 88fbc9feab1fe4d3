/* The cache is a 48-byte header, entries of 24 bytes, then strings. An entry holds flags for the
 * architecture, and the offsets of a name and of a path, counted from that header. Before
 * glibc 2.32 an older table came first. */
#include "compiler/resolve/loader_cache.h"

enum { HEADER_SIZE = 48, ENTRY_SIZE = 24, OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12 };

static const char magic[] = "glibc-ld.so.cache1.1", old_magic[] = "ld.so-1.7.0";

static size_t number_at(const char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static size_t old_table_size(const char *bytes, size_t size)
{
    if (size < OLD_HEADER_SIZE || memcmp(bytes, old_magic, strlen(old_magic)) != 0)
        return 0;
    return (OLD_HEADER_SIZE + number_at(bytes + 12) * OLD_ENTRY_SIZE + 7) / 8 * 8;
}

/* The loaders of these two take only entries with their own flags. For others, any entry may do. */
static bool suits(size_t flags, const struct object *needer)
{
    enum {
        MACHINE_X86_64 = 62,
        MACHINE_AARCH64 = 183,
        FLAGS_X86_64 = 0x303,
        FLAGS_AARCH64 = 0xA03
    };
    if (needer->wide && needer->machine == MACHINE_X86_64)
        return flags == FLAGS_X86_64;
    return !needer->wide || needer->machine != MACHINE_AARCH64 || flags == FLAGS_AARCH64;
}

text_list loader_cache_find(struct arena *arena, const char *bytes, size_t size, const char *name,
                            const struct object *needer)
{
    text_list paths = {0};
    size_t skipped = old_table_size(bytes, size), length = strlen(name) + 1;
    if (skipped + HEADER_SIZE > size || memcmp(bytes + skipped, magic, strlen(magic)) != 0)
        return paths;
    bytes += skipped;
    size -= skipped;
    size_t count = number_at(bytes + strlen(magic));
    for (size_t i = 0; i < count && HEADER_SIZE + (i + 1) * ENTRY_SIZE <= size; i++) {
        const char *entry = bytes + HEADER_SIZE + i * ENTRY_SIZE;
        size_t key = number_at(entry + 4), path = number_at(entry + 8);
        if (key + length <= size && !bytes[key + length - 1] &&
            memcmp(bytes + key, name, length) == 0 && path < size && bytes[path] == '/' &&
            memchr(bytes + path, '\0', size - path) && suits(number_at(entry), needer))
            LIST_PUSH(arena, &paths, bytes + path);
    }
    return paths;
}
