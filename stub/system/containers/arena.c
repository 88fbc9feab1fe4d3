#include "stub/system/containers/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_SANITIZED)
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { GAP = 0 };
#endif

/* The first is about what compiling a small policy takes. */
enum { ALIGNMENT = 8, FIRST_CHUNK_SIZE = 84 * 1024, CHUNK_SIZE = 32 * 1024 };

struct arena_chunk {
    struct arena_chunk *previous;
};

static _Noreturn void give_up(const struct arena *arena)
{
    if (arena->exhausted)
        arena->exhausted();
    abort();
}

static char *add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        give_up(arena);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    ASAN_POISON_MEMORY_REGION(chunk + 1, size);
    return (char *)(chunk + 1);
}

/* One call for all its pages costs a fraction of a fault for each. Failure only loses that. */
static void map_pages_now(char *memory, size_t size)
{
#if defined(MADV_POPULATE_WRITE)
    size_t slack = (uintptr_t)memory % 4096;
    madvise(memory - slack, size + slack, MADV_POPULATE_WRITE);
#else
    (void)memory, (void)size;
#endif
}

static char *take(struct arena *arena, size_t size)
{
    if (!arena->next || size > arena->left) {
        if (size > CHUNK_SIZE / 4)
            return add_chunk(arena, size);
        arena->left = arena->is_first_user && !arena->next ? FIRST_CHUNK_SIZE : CHUNK_SIZE;
        arena->next = add_chunk(arena, arena->left);
        if (arena->is_first_user)
            map_pages_now(arena->next, arena->left);
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        give_up(arena);
    char *memory = take(arena, (bytes + GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memset(memory, 0, bytes);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? count * 2 : 4;
    void *larger = arena_allocate(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_chunk **oldest = &other->chunks;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = arena->chunks;
    arena->chunks = other->chunks;
    *other = (struct arena){.exhausted = other->exhausted};
}

void arena_release(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    arena->next = NULL;
    arena->left = 0;
}
