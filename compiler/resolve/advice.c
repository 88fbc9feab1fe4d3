#include "compiler/resolve/credentials.h"
#include "compiler/resolve/resolver.h"
#include "compiler/resolve/ways_out.h"

void advice_hint_grant(struct resolver *resolver, const char *offer, const char *real,
                       unsigned rights)
{
    struct host *host = resolver->host;
    const char *danger = NULL;
    if (credentials_overlap(host, resolver->roots, real) ||
        ways_out_reach_other_credentials(host, resolver->roots, real))
        danger = "it holds credentials";
    else if (rights & BLOB_WRITE && ways_out_reached(host, resolver->roots, real))
        danger = "writing there is a way out of the sandbox";
    if (danger)
        report_hint(resolver->report, "%s, so check whether a sandboxed command chose it", danger);
    else
        report_hint(resolver->report, "%s --%s %s", offer, setting_rights_name(rights),
                    text_shell_quote(resolver->arena, real));
}

static void advise_untrusted(struct resolver *resolver, const struct resolved_path *resolved)
{
    bool is_to_be_made = resolved->project_link && resolved->flags & BLOB_CREATE_DIRECTORY;
    /* A bubble's own lines were reported when its view was laid out. */
    if (resolver->policy->view.count && resolved->origin &&
        resolved->origin->layer == resolver->policy->view.items->layer)
        return;
    /* Our own profiles name many places on the off chance, and show reports what became of each. */
    if ((!host_exists(resolved->kind) && !is_to_be_made) ||
        (resolved->origin && resolved->origin->layer->kind == LAYER_BUILT_IN &&
         !resolved->is_program && !resolved->is_from_git && !resolved->project_link))
        return;
    report_warning(resolver->report, resolved->origin ? resolved->origin->where : NOWHERE,
                   "%s is not granted: %s led to it, and %s can write there", resolved->real,
                   resolved->remark, resolved->chooser);
    advice_hint_grant(resolver,
                      host_exists(resolved->kind) ? "if you trust it, name it:"
                                                  : "if you trust it, make it and name it:",
                      resolved->real, resolved->flags);
}

/* Every policy grants these devices, so the user did nothing to make one writable. */
static bool is_automatic_device(const struct resolver *resolver, const struct resolved_path *named)
{
    if (named->kind != HOST_SPECIAL)
        return false;
    LIST_EACH (resolved, &resolver->result->paths)
        if (resolved->cause == CAUSE_DEVICE && text_equal(resolved->real, named->real))
            return true;
    return false;
}

static bool stays_writable(struct resolver *resolver, const struct resolved_path *resolved)
{
    unsigned rights = resolver->policy->private_view.level == PRIVATE_REQUIRED
                          ? private_rights_at(resolver, resolved->real)
                          : coverage_at(&resolver->result->granted, resolved->real);
    return rights & BLOB_WRITE && !is_automatic_device(resolver, resolved) &&
           !resolution_protects(resolver->host, resolver->result, resolved->real) &&
           !advice_wildcard_finds(resolver, BLOB_PROTECT, resolved->real) &&
           !advice_wildcard_finds(resolver, BLOB_HIDE, resolved->real);
}

static void advise_on_flag(struct resolver *resolver, const struct resolved_path *resolved)
{
    const char *home = resolver->roots->real[BLOB_ROOT_HOME];
    if (resolved->origin->key == SETTING_RO && stays_writable(resolver, resolved))
        report_warning(
            resolver->report, NOWHERE,
            "--ro %s stays writable, because a write grant covers it; --protect makes it read-only",
            resolved->named);
    if (resolver->use->is_stored && resolved->place.root == BLOB_ROOT_SYSTEM && home && home[1] &&
        path_within(home, resolved->real))
        report_note(resolver->report,
                    "%s is stored as it stands; quote it as '~%s' to follow each user's home",
                    resolved->real, resolved->real + strlen(home));
}

/* No built-in profile names these, but a link can lead one there. /bin and its like lead to /usr,
 * which our profiles name anyway. */
static void advise_on_credentials(struct resolver *resolver, const struct resolved_path *resolved)
{
    bool led = resolved->kind == HOST_DIRECTORY && resolved_path_is_stored(resolved) &&
               resolved->witnesses.count && !path_within("/usr", resolved->real);
    const char *path =
        led ? credentials_below(resolver->host, resolver->roots, resolved->real) : NULL;
    if (path)
        report_warning(resolver->report, NOWHERE,
                       "%s can be read, because \"%s\" in the %s profile leads to %s", path,
                       resolved->origin->value, resolved->origin->layer->name, resolved->real);
}

static void advise_on_sockets(struct resolver *resolver, const struct resolved_path *resolved)
{
    if (!(resolved->flags & BLOB_WRITE) || !resolved->real || !resolved_path_is_stored(resolved) ||
        resolved->cause != CAUSE_ENTRY || text_equal(resolved->real, "/") ||
        !roots_reach_sockets(resolver->roots, resolved->real))
        return;
    report_warning(resolver->report, resolved->origin->where,
                   "a write grant of %s reaches other programs' sockets, through which a command "
                   "can leave the sandbox",
                   resolved->real);
    report_hint(resolver->report,
                "drop it and use --private, which gives the command a /tmp and a /run of its own");
}

static void advise_on_withheld(struct resolver *resolver)
{
    struct table seen = {0};
    LIST_EACH (file, &resolver->withheld) {
        if (coverage_at(&resolver->result->granted, file->path) ||
            !table_add(resolver->arena, &seen, file->path))
            continue;
        report_warning(resolver->report, NOWHERE, "%s is not granted: %s", file->path, file->why);
        report_hint(resolver->report, "if the command may read all of it, add --ro %s",
                    text_shell_quote(resolver->arena, file->path));
    }
}

void advice_give(struct resolver *resolver)
{
    LIST_EACH (resolved, &resolver->result->paths) {
        advise_on_sockets(resolver, resolved);
        if (resolved->outcome == OUTCOME_UNTRUSTED)
            advise_untrusted(resolver, resolved);
        else if (resolved->cause == CAUSE_ENTRY && resolved->origin->layer->kind == LAYER_FLAGS &&
                 host_exists(resolved->kind) && resolved->outcome != OUTCOME_SKIPPED)
            advise_on_flag(resolver, resolved);
        else if (resolved->cause == CAUSE_ENTRY && resolved->origin->layer->kind == LAYER_BUILT_IN)
            advise_on_credentials(resolver, resolved);
    }
    advise_on_withheld(resolver);
    advice_on_hidden(resolver);
    advice_on_project(resolver);
    advice_on_agents(resolver);
}
