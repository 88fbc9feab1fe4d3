/* Entries below the Python environment that the user has activated. It may lie in a project even
 * where project_links.c expects none, such as /opt or a hidden directory. */
#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"

static const struct environment_kind {
    char variable[16];
    char marker[20];      /* a file that each one has */
    bool may_be_a_prefix; /* such as ~/.local, whose share holds other programs' logins */
} kinds[] = {{"VIRTUAL_ENV", "pyvenv.cfg", false}, {"CONDA_PREFIX", "conda-meta/history", true}};

static const struct environment_kind *kind_named_by(const struct entry_part *first)
{
    for (size_t i = 0; first && first->kind == ENTRY_VARIABLE && i < COUNT_OF(kinds); i++)
        if (text_equal(first->text, kinds[i].variable))
            return &kinds[i];
    return NULL;
}

/* Its links never need to leave it, so each must end inside a real one. */
static bool leads_out(struct host *host, const struct environment_kind *kind,
                      const struct host_walk *walk)
{
    const char *active = host_variable(host, kind->variable);
    if (!active || !walk->links.count)
        return false;
    const char *environment = host_walk(host, "/", active).real;
    return !path_within(environment, walk->real) ||
           host_walk(host, environment, kind->marker).kind != HOST_FILE;
}

static bool holds_other_programs_data(struct resolver *resolver, const char *real)
{
    const char *data = resolver->roots->real[BLOB_ROOT_DATA];
    return (data && path_within(real, data)) ||
           credentials_below(resolver->host, resolver->roots, real);
}

const char *active_environment_objection(struct resolver *resolver, const struct entry_part *first,
                                         const struct resolved_path *wanted)
{
    const struct environment_kind *kind = kind_named_by(first);
    if (!kind || resolver->policy->portable || !resolver->roots->real[wanted->place.root])
        return NULL;
    struct host_walk walk = roots_walk(resolver->host, resolver->roots, wanted->place);
    if (leads_out(resolver->host, kind, &walk))
        return "a link leads out of the virtual environment";
    if (kind->may_be_a_prefix && wanted->origin->layer->kind == LAYER_BUILT_IN &&
        holds_other_programs_data(resolver, walk.real))
        return "it holds your other programs' data";
    return NULL;
}
