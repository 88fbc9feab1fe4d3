#include "compiler/resolve/self_rewrite.h"

#include "stub/system/status.h"

void self_rewrite_add_input(struct host *host, launch_input_list *list, const char *what,
                            const char *path)
{
    struct host_walk walk = host_follow(host, path);
    struct launch_input input = {what, path, walk.real,
                                 .is_switched_off = text_equal(walk.real, "/dev/null")};
    LIST_EACH (link, &walk.links)
        LIST_PUSH(host->arena, &input.holders, path_parent(host->arena, *link));
    LIST_PUSH(host->arena, list, input);
}

static void add_if_link(struct host *host, launch_input_list *list, const char *path)
{
    if (host_examine(host, path)->kind == HOST_LINK)
        self_rewrite_add_input(host, list, "the configuration", path);
}

static void add_links_in(struct host *host, launch_input_list *list, const char *directory,
                         const char *suffix)
{
    text_list names = host_list(host, directory);
    add_if_link(host, list, directory);
    LIST_EACH (name, &names)
        if (text_ends_with(*name, suffix))
            add_if_link(host, list, path_join(host->arena, directory, *name));
}

/* Any part of it may be a link out of the directory. Profiles and rules that this run does not use
 * count too, since the next may. */
static void add_configuration(struct host *host, launch_input_list *list, const char *directory)
{
    self_rewrite_add_input(host, list, "the configuration", directory);
    if (host_follow(host, directory).kind != HOST_DIRECTORY)
        return;
    directory = host_absolute(host, directory);
    add_if_link(host, list, path_join(host->arena, directory, "config.toml"));
    add_links_in(host, list, path_join(host->arena, directory, "profiles"), ".toml");
    add_links_in(host, list, path_join(host->arena, directory, "rules"), ".rules");
}

launch_input_list self_rewrite_inputs(struct host *host, const struct roots *roots,
                                      const struct config *config, const char *blob)
{
    static const char *const programs[] = {"bulle", "bullec", "bulle-exec", "bulle-supervisor",
                                           "bulle-proxy"};
    launch_input_list list = {0};
    const char *usual = roots->named[BLOB_ROOT_CONFIG]
                            ? path_join(host->arena, roots->named[BLOB_ROOT_CONFIG], "bulle")
                            : NULL;
    const char *directory = config ? config->directory : usual, *beside = host_sibling(host, "");
    if (blob && !text_equal(blob, "-")) {
        self_rewrite_add_input(host, &list, "the blob", blob);
        /* Writing a blob replaces a link to /dev/null. */
        list.items[0].is_switched_off = false;
    }
    if (directory)
        add_configuration(host, &list, directory);
    if (usual && directory && !text_equal(usual, directory))
        add_configuration(host, &list, usual);
    for (size_t i = 0; beside && i < COUNT_OF(programs); i++) {
        const char *path = path_join(host->arena, beside, programs[i]);
        LIST_PUSH(host->arena, &list, (struct launch_input){"bulle itself", path, .real = path});
    }
    return list;
}

bool self_rewrite_reaches_link(const struct launch_input *input, const char *granted)
{
    LIST_EACH (holder, &input->holders)
        if (path_within(granted, *holder))
            return true;
    return false;
}

bool self_rewrite_reaches(const struct launch_input *input, const char *granted)
{
    return self_rewrite_reaches_link(input, granted) ||
           (!input->is_switched_off && path_overlap(granted, input->real));
}

static launch_input_list inputs_of(struct host *host, const struct policy *policy,
                                   const struct roots *roots)
{
    const struct policy_request *request = policy->request;
    launch_input_list inputs = self_rewrite_inputs(host, roots, &request->config, request->output);
    if (request->bubble.file)
        self_rewrite_add_input(host, &inputs, "the configuration", request->bubble.file);
    LIST_EACH (input, &request->inputs)
        self_rewrite_add_input(host, &inputs, input->what, input->path);
    /* A profile may be a link out of the configuration directory. */
    LIST_EACH (layer, &policy->layers)
        if ((*layer)->kind != LAYER_BUILT_IN && (*layer)->settings.count &&
            (*layer)->settings.items->where.source)
            self_rewrite_add_input(host, &inputs, "the configuration",
                                   (*layer)->settings.items->where.source->name);
    return inputs;
}

/* A portable policy is resolved without a look at this machine. Its inputs are here, though. */
static void bind_roots_here(struct host *host, struct resolution *resolution)
{
    struct place stored = resolution->stored_workspace;
    roots_bind(host, NULL, &resolution->roots);
    if (stored.path && resolution->roots.real[stored.root])
        roots_bind(host, roots_walk(host, &resolution->roots, stored).real, &resolution->roots);
}

/* What a write grant leads to on this machine, or NULL. */
static const char *written_path(struct host *host, const struct policy *policy,
                                const struct resolution *resolution,
                                const struct resolved_path *resolved)
{
    /* A stored blob's workspace is not known yet, so that part is left to the launch. */
    bool is_unbound = resolved->place.root == BLOB_ROOT_WORKSPACE &&
                      policy->request->use.is_stored && !resolution->stored_workspace.path;
    if (!(resolved->flags & BLOB_WRITE) || !resolved_path_is_stored(resolved) || is_unbound)
        return NULL;
    return policy->portable && resolution->roots.real[resolved->place.root]
               ? roots_walk(host, &resolution->roots, resolved->place).real
               : resolved->real;
}

bool self_rewrite_check(struct host *host, const struct policy *policy,
                        const struct resolution *resolution)
{
    const struct policy_request *request = policy->request;
    struct resolution here = *resolution;
    text_list told = {0};
    /* The warning is left to the link, and `bullec check` has a lint for it. */
    if (policy->portable ? !request->strict : policy->stored && request->use.is_only_examined)
        return true;
    if (policy->portable)
        bind_roots_here(host, &here);
    launch_input_list inputs = inputs_of(host, policy, &here.roots);
    LIST_EACH (resolved, &here.paths) {
        const char *written = written_path(host, policy, &here, resolved);
        LIST_EACH (input, &inputs) {
            if (!written || !self_rewrite_reaches(input, written) ||
                text_list_has(&told, input->what) ||
                (!self_rewrite_reaches_link(input, written) &&
                 resolution_protects(host, &here, input->real)))
                continue;
            const char *message =
                text_format(host->arena, "the command can write %s, and so rewrite %s (%s)",
                            written, input->what, input->path);
            LIST_PUSH(host->arena, &told, input->what);
            if (request->strict)
                return report_failure(host->report, STATUS_POLICY, NOWHERE, "--strict: %s",
                                      message);
            report_warning(host->report, NOWHERE, "%s", message);
        }
    }
    return true;
}
