#include "compiler/model/patterns.h"

#include "stub/blob/names.h"
#include "stub/blob/places.h"

enum { LONGEST_COMPARED = 512 };

static char fold(char character, bool either_case)
{
    return (char)(either_case && character >= 'a' && character <= 'z' ? character - 'a' + 'A'
                                                                      : character);
}

/* row[j] says whether the rest of `a` from i and the rest of `b` from j can spell the same text. */
bool patterns_overlap(const char *a, const char *b, bool either_case)
{
    bool row[LONGEST_COMPARED + 2] = {0}, below[LONGEST_COMPARED + 2] = {0};
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return true;
    for (size_t i = rows + 1; i--; memcpy(below, row, columns + 1)) {
        for (size_t j = columns + 1; j--;) {
            if (a[i] == '*' || b[j] == '*')
                row[j] = (a[i] && below[j]) || (b[j] && row[j + 1]);
            else if (!a[i] || !b[j])
                row[j] = a[i] == b[j];
            else
                row[j] = below[j + 1] && (a[i] == '?' || b[j] == '?' ||
                                          fold(a[i], either_case) == fold(b[j], either_case));
        }
    }
    return row[0];
}

/* Matching one pattern against the other as if it were a name is sound, unless "?" takes a "*". */
bool patterns_include(const char *outer, const char *inner)
{
    return text_equal(outer, inner) ||
           (!(strchr(outer, '?') && strchr(inner, '*')) && names_match(outer, inner, false));
}

bool patterns_include_path(struct arena *arena, const char *outer, const char *inner)
{
    text_list patterns = text_split(arena, outer, '/'), names = text_split(arena, inner, '/');
    bool includes = patterns.count == names.count;
    for (size_t i = 0; includes && i < names.count; i++) {
        const char *pattern = patterns.items[i], *name = names.items[i];
        bool is_ordinary =
            *name && !text_equal(name, "..") && !strstr(name, "**") && !strstr(pattern, "**");
        includes = text_equal(pattern, name) || (is_ordinary && places_match(pattern, name));
    }
    return includes;
}

static const char *name_of(struct arena *arena, const struct item *item)
{
    return text_until(arena, item->record.data, "=");
}

static bool is_secret_filter(const struct item *item)
{
    return item->record.kind == BLOB_ENV_WITHHOLD && item->record.flags & BLOB_ENV_SECRET;
}

/* Whether a record before `limit` takes every name that matches `pattern`. */
static bool is_shadowed(const struct decoded *decoded, const struct item *limit,
                        const char *pattern, bool either_case)
{
    struct blob_record decider;
    const struct item *first = decoded->sections[BLOB_ENVIRONMENT].items;
    if (!names_is_glob(pattern) && !either_case) {
        long index = names_decide(&decoded->blob, pattern, &decider);
        return index >= 0 && first + index < limit;
    }
    for (const struct item *item = first; item < limit; item++)
        if (item->record.kind <= BLOB_ENV_WITHHOLD && (is_secret_filter(item) || !either_case) &&
            patterns_include(item->record.data, pattern))
            return true;
    return false;
}

bool patterns_could_pass(const struct decoded *decoded, const struct item *pass,
                         const char *pattern)
{
    const char *own = pass->record.data;
    return patterns_overlap(own, pattern, false) &&
           !is_shadowed(decoded, pass, names_is_glob(own) ? pattern : own, false);
}

/* Whether `record` passes every value that `pass` does, of a name that both match. */
static bool passes_values_of(const struct blob_record *record, const struct item *pass)
{
    return record->kind == BLOB_ENV_PASS &&
           !(record->flags & ~pass->record.flags & BLOB_ENV_NO_PASSWORD);
}

bool patterns_also_passed(struct arena *arena, const struct decoded *decoded,
                          const struct item *pass, const struct decoded *other)
{
    struct blob_record decider;
    const char *pattern = pass->record.data;
    if (is_shadowed(decoded, pass, pattern, false))
        return true;
    if (!names_is_glob(pattern))
        return names_decide(&other->blob, pattern, &decider) >= 0 &&
               passes_values_of(&decider, pass);
    LIST_EACH (item, &other->sections[BLOB_ENVIRONMENT]) {
        const char *name = name_of(arena, item);
        if (passes_values_of(&item->record, pass) && patterns_include(name, pattern))
            return true;
        /* What the other holds back first, this one must hold back too. */
        bool holds_back =
            item->record.kind != BLOB_ENV_SEARCH && !passes_values_of(&item->record, pass);
        if (holds_back && patterns_overlap(name, pattern, is_secret_filter(item)) &&
            !is_shadowed(decoded, pass, name, is_secret_filter(item)))
            return false;
    }
    return false;
}
