#include "compiler/resolve/loader_cache.h"

#include "tests/unit/unit.h"

#include <elf.h>

static void add_numbers(struct buffer *cache, uint32_t first, uint32_t second, uint32_t third)
{
    const uint32_t numbers[6] = {first, second, third};
    buffer_add(cache, numbers, sizeof numbers);
}

/* Lists libx.so twice and liby.so once. */
static struct buffer make_cache(struct arena *arena, bool with_old_table)
{
    static const char strings[] = "/a/libx.so\0/b/libx.so\0/a/liby.so";
    static const char old_table[32] = "ld.so-1.7.0\0\1";
    enum { COUNT = 3, STRINGS = 48 + COUNT * 24, PATH_SIZE = sizeof "/a/libx.so" };
    struct buffer cache = {.arena = arena};
    buffer_add(&cache, old_table, with_old_table ? sizeof old_table : 0);
    buffer_add_text(&cache, "glibc-ld.so.cache1.1");
    add_numbers(&cache, COUNT, sizeof strings, 0);
    buffer_add(&cache, "\0\0\0", 4);
    for (uint32_t path = STRINGS; path < STRINGS + sizeof strings; path += PATH_SIZE)
        add_numbers(&cache, 0x303, path + 3, path);
    buffer_add(&cache, strings, sizeof strings);
    return cache;
}

static const char *find_for(struct object needer, struct buffer cache, const char *name)
{
    char *copy = unit_exact_copy(cache.bytes, cache.size);
    text_list paths = loader_cache_find(cache.arena, copy, cache.size, name, &needer);
    const char *joined = text_concat(cache.arena, "", text_join(cache.arena, &paths, " "));
    free(copy);
    return joined;
}

static const char *find(struct buffer cache, const char *name)
{
    return find_for((struct object){.machine = EM_X86_64, .wide = true}, cache, name);
}

static void a_loader_takes_only_its_own_architecture(void **state)
{
    const struct object arm64 = {.machine = EM_AARCH64, .wide = true}, other = {.machine = EM_386};
    struct buffer cache = make_cache(unit_arena(state), false);
    cache.bytes[48 + 1] = 0x0A;
    assert_string_equal(find(cache, "libx.so"), "/b/libx.so");
    assert_string_equal(find_for(arm64, cache, "libx.so"), "/a/libx.so");
    assert_string_equal(find_for(other, cache, "libx.so"), "/a/libx.so /b/libx.so");
}

static void both_layouts_are_read(void **state)
{
    for (int old = 0; old <= 1; old++) {
        struct buffer cache = make_cache(unit_arena(state), old);
        assert_string_equal(find(cache, "libx.so"), "/a/libx.so /b/libx.so");
        assert_string_equal(find(cache, "liby.so"), "/a/liby.so");
        assert_string_equal(find(cache, "libx"), "");
    }
}

static void a_cut_path_is_never_returned(void **state)
{
    for (struct buffer cache = make_cache(unit_arena(state), true); cache.size--;)
        assert_string_equal(find(cache, "liby.so"), "");
}

static void damage_gives_an_absolute_path_or_none(void **state)
{
    struct buffer cache = make_cache(unit_arena(state), true);
    for (size_t bit = 0; bit < cache.size * 8; bit++) {
        uint8_t *byte = (uint8_t *)cache.bytes + bit / 8, mask = (uint8_t)(1 << bit % 8);
        *byte ^= mask;
        const char *found = find(cache, "liby.so");
        assert_true(!*found || *found == '/');
        *byte ^= mask;
    }
}

UNIT_MAIN(UNIT(a_loader_takes_only_its_own_architecture), UNIT(both_layouts_are_read),
          UNIT(a_cut_path_is_never_returned), UNIT(damage_gives_an_absolute_path_or_none))
