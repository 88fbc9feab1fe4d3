#include "compiler/bulle/scratch/remotes.h"

#include "compiler/bulle/scratch/git.h"

/* No setting that names a program is taken over, since that could be a file of the command's. */
static const char local_keys[] =
    "^(remote\\..*\\.(url|pushurl|fetch|push)|core\\.(autocrlf|eol)|filter\\..*\\.clean)$";
/* These are read from the user's files too, where an includeIf may apply to the origin alone. */
static const char personal_keys[] = "^(user\\.(name|email)|remote\\.(pushdefault|.*\\.pushurl))$";

static void add_setting(struct arena *arena, text_list *arguments, const char *key,
                        const char *value)
{
    LIST_PUSH(arena, arguments, text_format(arena, "--config=%s=%s", key, value));
}

/* The command can read the clone's settings, and a token may stand where the user's name does. */
static const char *address_for_clone(const struct scratch *scratch, const char *key,
                                     const char *url)
{
    struct arena *arena = scratch->host->arena;
    const char *start = strstr(url, "://");
    if (!start)
        return url[strcspn(url, ":/")] == ':' || *url == '~'
                   ? url
                   : path_join(arena, scratch->origin, url);
    start += strlen("://");
    const char *authority = text_until(arena, start, "/"), *at = strrchr(authority, '@');
    bool is_ssh = strstr(text_until(arena, url, "/"), "ssh");
    if (!at || (is_ssh && !memchr(authority, ':', (size_t)(at - authority))))
        return url;
    report_note(scratch->host->report, "the clone gets %s without the credentials in it", key);
    return text_concat(arena, text_copy(arena, url, (size_t)(start - url)),
                       start + (at - authority) + 1);
}

/* "b" of "a.b.c". */
static const char *subsection_of(struct arena *arena, const char *key)
{
    const char *start = strchr(key, '.') + 1;
    return text_copy(arena, start, (size_t)(strrchr(key, '.') - start));
}

/* The clone needs a remote for the origin itself. It is "origin" unless one of these is. */
static void add_remote_branches(struct arena *arena, text_list *arguments, text_list *remotes)
{
    text_list_sort(remotes);
    const char *own = text_list_has(remotes, "origin") ? "bulle-origin" : "origin";
    LIST_PUSH(arena, arguments, text_concat(arena, "--origin=", own));
    LIST_EACH (remote, remotes)
        if (!text_equal(*remote, own))
            add_setting(
                arena, arguments, text_format(arena, "remote.%s.fetch", own),
                text_format(arena, "+refs/remotes/%s/*:refs/remotes/%s/*", *remote, *remote));
    if (remotes->count)
        add_setting(arena, arguments, "checkout.defaultRemote", own);
}

static void take_over(const struct scratch *scratch, const char *key, const char *value,
                      text_list *arguments, text_list *remotes)
{
    struct arena *arena = scratch->host->arena;
    if (text_starts_with(key, "filter.")) {
        const char *global = git_ask(scratch, GIT_IN_ORIGIN, TEXTS("config", "--global", key));
        if (global && !*global)
            report_warning(scratch->host->report, NOWHERE,
                           "the filter \"%s\" of the origin's own settings is not taken "
                           "over, so a commit in the scratch may hold its files unfiltered",
                           subsection_of(arena, key));
        return;
    }
    if (text_ends_with(key, "url")) {
        LIST_PUSH(arena, remotes, subsection_of(arena, key));
        value = address_for_clone(scratch, key, value);
    }
    add_setting(arena, arguments, key, value);
}

/* git takes an address in place of a remote's name. */
static void add_push_remote(const struct scratch *scratch, text_list *arguments,
                            const text_list *remotes, const char *key, const char *remote)
{
    add_setting(scratch->host->arena, arguments, key,
                text_list_has(remotes, remote) ? remote : address_for_clone(scratch, key, remote));
}

/* The clone's branches follow the origin itself, so each must be told where "git push" goes. One
 * default for all would publish a branch that the user keeps on a private remote. */
static bool add_push_remotes(const struct scratch *scratch, text_list *arguments,
                             const text_list *remotes, const char *usual)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *output = git_output(
        scratch, GIT_IN_ORIGIN,
        TEXTS("for-each-ref", "--format=%(refname:lstrip=2) %(push:remotename)", "refs/heads"));
    text_list branches = git_lines(arena, output);
    if (*usual)
        add_push_remote(scratch, arguments, remotes, "remote.pushDefault", usual);
    LIST_EACH (line, &branches) {
        const char *branch = text_until(arena, *line, " "), *space = strchr(*line, ' '),
                   *remote = space ? space + 1 : "";
        /* "." is the repository itself, and --config cannot spell a key with "=". */
        if (*remote && !text_equal(remote, usual) && !text_equal(remote, ".") &&
            !strchr(branch, '='))
            add_push_remote(scratch, arguments, remotes,
                            text_format(arena, "branch.%s.pushRemote", branch), remote);
    }
    return output != NULL;
}

/* Without it a push would go to where the remote is fetched from. */
static void add_push_url(const struct scratch *scratch, text_list *arguments,
                         const text_list *remotes, const char *setting)
{
    struct arena *arena = scratch->host->arena;
    const char *key = text_until(arena, setting, "\n"), *end = strchr(setting, '\n');
    if (end && text_ends_with(key, ".pushurl") && text_list_has(remotes, subsection_of(arena, key)))
        add_setting(arena, arguments, key, address_for_clone(scratch, key, end + 1));
}

static bool add_personal_settings(const struct scratch *scratch, text_list *arguments,
                                  const text_list *remotes, const text_list *local_settings)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *output = git_filter(
        scratch, GIT_IN_ORIGIN, TEXTS("config", "-z", "--get-regexp", personal_keys), NULL);
    text_list settings = git_items(arena, output);
    const char *name = NULL, *email = NULL,
               *push_default = text_list_has(remotes, "origin") ? "origin" : "";
    /* The last value counts. */
    LIST_EACH (setting, &settings) {
        if (text_starts_with(*setting, "user.name\n"))
            name = strchr(*setting, '\n') + 1;
        else if (text_starts_with(*setting, "user.email\n"))
            email = strchr(*setting, '\n') + 1;
        else if (text_starts_with(*setting, "remote.pushdefault\n"))
            push_default = strchr(*setting, '\n') + 1;
        else if (!text_list_has(local_settings, *setting))
            add_push_url(scratch, arguments, remotes, *setting);
    }
    if (name)
        add_setting(arena, arguments, "user.name", name);
    if (email)
        add_setting(arena, arguments, "user.email", email);
    return output && add_push_remotes(scratch, arguments, remotes, push_default);
}

bool remotes_add_clone_options(const struct scratch *scratch, text_list *arguments)
{
    struct arena *arena = scratch->host->arena;
    const struct buffer *output = git_filter(
        scratch, GIT_IN_ORIGIN,
        TEXTS("config", "--local", "--includes", "-z", "--get-regexp", local_keys), NULL);
    text_list settings = git_items(arena, output), remotes = {0};
    /* Each is a key, a line end and a value. A scratch of a scratch has its own bulle-origin. */
    LIST_EACH (setting, &settings)
        if (strchr(*setting, '\n') && !text_starts_with(*setting, "remote.bulle-origin."))
            take_over(scratch, text_until(arena, *setting, "\n"), strchr(*setting, '\n') + 1,
                      arguments, &remotes);
    add_remote_branches(arena, arguments, &remotes);
    /* A pull looks for the objects there, and the user's global settings may name another place. */
    add_setting(arena, arguments, "lfs.storage", "lfs");
    return output && add_personal_settings(scratch, arguments, &remotes, &settings);
}

/* The settings in a file that say where a push to this remote goes. */
static const char *destination_of(const struct scratch *scratch, const char *file,
                                  const char *remote)
{
    struct arena *arena = scratch->host->arena;
    struct buffer found = {.arena = arena};
    struct run run = git_command(
        scratch, GIT_IN_CLONE,
        TEXTS("config", "--file", file, "-z", "--get-regexp", "\\.(push)?(url|insteadof)$"));
    /* A file that git cannot read has none, and so counts as changed. */
    run_program(scratch->host, &run);
    text_list settings = git_items(arena, run.output);
    LIST_EACH (setting, &settings)
        if (text_starts_with(*setting, "url.") ||
            text_starts_with(*setting, text_format(arena, "remote.%s.", remote)))
            buffer_format(&found, "%s\n", *setting);
    return buffer_text(&found);
}

/* Each line is "COMMIT refs/remotes/NAME@{N}", where N is 0 for the latest change of that ref. */
static void forget_pushes(const struct scratch *scratch, const char *remote)
{
    struct arena *arena = scratch->host->arena;
    text_list pushes = git_lines(
        arena, git_output(scratch, GIT_IN_CLONE,
                          TEXTS("log", "--walk-reflogs", "--grep-reflog=^update by push",
                                "--format=%H %gD",
                                text_concat(arena, "--glob=refs/remotes/", remote), "--")));
    LIST_EACH (push, &pushes) {
        const char *start = strstr(*push, " refs/remotes/");
        if (!start || !text_ends_with(start, "@{0}"))
            continue;
        const char *ref = text_copy(arena, start + 1, strlen(start + 1) - strlen("@{0}")),
                   *name = ref + strlen("refs/remotes/");
        if (git_output(scratch, GIT_IN_CLONE,
                       TEXTS("update-ref", "--no-deref",
                             text_concat(arena, "refs/pushed-elsewhere/", name),
                             text_until(arena, *push, " "))) &&
            git_output(scratch, GIT_IN_CLONE, TEXTS("update-ref", "--no-deref", "-d", ref)))
            report_warning(scratch->host->report, NOWHERE,
                           "the command changed the URL of %s, so its push to %s does not count",
                           remote, name);
    }
}

void remotes_forget_redirected_pushes(const struct scratch *scratch, const char *changed)
{
    struct run run = git_command(scratch, GIT_IN_CLONE, TEXTS("remote"));
    /* A clone that git cannot use has no pushes, and a pull says what is wrong with it. */
    run_program(scratch->host, &run);
    text_list remotes = git_lines(scratch->host->arena, run.output);
    LIST_EACH (remote, &remotes)
        if (!text_equal(destination_of(scratch, changed, *remote),
                        destination_of(scratch, scratch_file(scratch, ".config"), *remote)))
            forget_pushes(scratch, *remote);
}
