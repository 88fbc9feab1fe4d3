/* Memory for the compiler and the supervisor: allocated piecemeal, released all at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
    /* Its memory is new to the process, and not what an earlier arena gave back. */
    bool is_first_user;
    /* Set by main, and must not return. Callers therefore never see a failed allocation. */
    void (*exhausted)(void);
};

/* Returns zeroed memory, aligned for any of our types. */
void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
void arena_release(struct arena *arena);
/* Makes all that `other` has allocated last as long as `arena`, and empties `other`. */
void arena_adopt(struct arena *arena, struct arena *other);
/* Returns an array with room for one item more than `count`, moving it if it must. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array. The zero value is an empty list. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define LIST_PUSH(arena, list, ...)                                                                \
    ((list)->items = arena_grow(arena, (list)->items, (list)->count, &(list)->capacity,            \
                                sizeof(*(list)->items)),                                           \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

/* Gives an empty list room for that many items, which saves growing it step by step. */
#define LIST_RESERVE(arena, list, room)                                                            \
    ((list)->capacity = (room),                                                                    \
     (void)((list)->items = arena_allocate(arena, (list)->capacity, sizeof(*(list)->items))))

/* The list must not grow during the loop. */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list)->items) *item = (list)->items;                                         \
         (item) && (item) < (list)->items + (list)->count; (item)++)

#define LIST_SORT(list, compare)                                                                   \
    ((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) : (void)0)
