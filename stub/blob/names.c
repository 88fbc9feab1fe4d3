#include "stub/blob/names.h"

#include <string.h>

static bool ends(const char *name)
{
    return !*name || *name == '=';
}

bool names_match(const char *pattern, const char *name, bool either_case)
{
    const char *after_star = NULL, *resume = NULL;
    while (!ends(name)) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = name;
        } else if (*pattern == '?' || *pattern == *name ||
                   (either_case && *name >= 'a' && *name <= 'z' && *pattern == *name - 'a' + 'A')) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

bool names_is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?") != NULL;
}

bool names_equal(const char *a, const char *b)
{
    while (!ends(a) && *a == *b)
        a++, b++;
    return ends(a) && ends(b);
}

long names_decide(const struct blob *blob, const char *name, struct blob_record *decider)
{
    struct blob_span span = blob->sections[BLOB_ENVIRONMENT];
    for (long index = 0; blob_next(&span, decider); index++)
        if (decider->kind == BLOB_ENV_SET
                ? names_equal(decider->data, name)
                : decider->kind != BLOB_ENV_SEARCH &&
                      names_match(decider->data, name, decider->flags & BLOB_ENV_SECRET))
            return index;
    return -1;
}

bool names_holds_secret(const void *bytes, size_t size, const char *value)
{
    return strlen(value) >= SECRET_DISTINCT_SIZE && memmem(bytes, size, value, strlen(value));
}
