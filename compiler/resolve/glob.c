/* Expands wildcards, one path segment at a time. A wildcard is a NUL in the pattern, so that no
 * byte of a real name can be mistaken for one. */
#include "compiler/resolve/resolver.h"
#include "stub/blob/places.h"

#include <errno.h>

/* Links can make a small tree endless. */
enum { MOST_VISITS = 4 * RESOLUTION_MOST_GRANTS };

/* An earlier run may have written there, and then shut the directory so that we would not know. */
static void note_unseen(struct resolver *resolver, const struct resolved_path *wanted,
                        const char *real)
{
    if (wanted->flags & BLOB_WRITE)
        trust_note_writable(resolver, real);
}

static void add_match(struct resolver *resolver, struct resolved_path wanted, bool directories_only)
{
    wanted.flags |= BLOB_SKIP_MISSING;
    wanted.place = entries_redirect(resolver, wanted.origin, wanted.place);
    struct resolved_path resolved = resolver_look_up(resolver, wanted);
    if (directories_only ? resolved.kind == HOST_DIRECTORY : host_exists(resolved.kind))
        resolver_add(resolver, resolved);
    else if (resolved.kind == HOST_HIDDEN)
        note_unseen(resolver, &wanted, resolved.real);
}

struct segment {
    const char *start, *end;
    size_t *visits;
};

static bool matches(const char *name, void *context)
{
    const struct segment *segment = context;
    return ++*segment->visits <= MOST_VISITS &&
           places_match_span('\0', segment->start, segment->end, name);
}

static void descend(struct resolver *resolver, struct resolved_path wanted, const char *pattern,
                    const char *end, size_t *visits)
{
    const char *wildcard = memchr(pattern, '\0', (size_t)(end - pattern)),
               *segment = wildcard ? wildcard : end;
    while (wildcard && segment > pattern && segment[-1] != '/')
        segment--;
    const char *literal = text_copy(resolver->arena, pattern, (size_t)(segment - pattern));
    wanted.place.path =
        path_join(resolver->arena, wanted.place.path, literal + strspn(literal, "/"));
    if (!wildcard) {
        add_match(resolver, wanted, text_ends_with(literal, "/"));
        return;
    }
    const char *rest = memchr(wildcard, '/', (size_t)(end - wildcard)),
               *directory = wanted.place.path;
    const char *real = roots_walk(resolver->host, resolver->roots, wanted.place).real;
    text_list names = host_list_some(resolver->host, real, matches,
                                     &(struct segment){segment, rest ? rest : end, visits});
    if (errno == EACCES)
        note_unseen(resolver, &wanted, real);
    trust_add_witness(resolver, &wanted, real);
    LIST_EACH (name, &names) {
        if (*visits > MOST_VISITS || resolver->result->paths.count > RESOLUTION_MOST_GRANTS)
            return;
        wanted.place.path = path_join(resolver->arena, directory, *name);
        descend(resolver, wanted, rest ? rest : end, end, visits);
    }
}

void glob_find(struct resolver *resolver, struct resolved_path wanted, const char *pattern,
               size_t size)
{
    size_t visits = 0;
    if (resolver->roots->real[wanted.place.root])
        descend(resolver, wanted, pattern, pattern + size, &visits);
    if (visits > MOST_VISITS)
        report_warning(resolver->report, wanted.origin->where,
                       "the glob was cut short after %d names", MOST_VISITS);
}
