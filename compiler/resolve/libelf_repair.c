/* The static libelf of elfutils 0.192, which Debian 13 has, calls four functions that were left out
 * of it (sourceware bug 32293). They wrap <search.h> around a structure that starts with the tree's
 * root. The rest of it is a lock, and we have one thread. */
#if __has_include(<elfutils/version.h>)
#include <elfutils/version.h>
#endif

#if defined(_ELFUTILS_VERSION) && _ELFUTILS_VERSION == 192

#include <search.h>

typedef int comparison(const void *, const void *);

__attribute__((weak)) void eu_search_tree_init(void **root)
{
    *root = 0;
}

__attribute__((weak)) void eu_search_tree_fini(void **root, void (*release)(void *))
{
    tdestroy(*root, release);
}

__attribute__((weak)) void *eu_tsearch(const void *key, void **root, comparison *compare)
{
    return tsearch(key, root, compare);
}

__attribute__((weak)) void *eu_tdelete(const void *key, void **root, comparison *compare)
{
    return tdelete(key, root, compare);
}

#endif
