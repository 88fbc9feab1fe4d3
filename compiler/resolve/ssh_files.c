#include "compiler/resolve/ssh_files.h"

#include "grammar/ssh/ssh.h"

#include <errno.h>
#include <fnmatch.h>
#include <strings.h>
#include <sys/stat.h>

/* ssh itself stops at this depth. Links can make a glob endless, so names are counted too. */
enum { DEEPEST_INCLUDE = 16, MOST_NAMES = 4096 };

struct search {
    struct host *host;
    struct arena *arena;
    const struct roots *roots;
    const char *home; /* may be NULL */
    ssh_file_list files;
    struct table seen;
    size_t names;
};

/* How a path came to be named. */
struct mention {
    const char *base; /* where a relative Include starts */
    text_list witnesses;
    unsigned depth;
};

static void add_settings(struct search *search, const char *path, struct mention mention);

static bool holds_private_key(const struct source *source)
{
    static const char *const marks[] = {"PRIVATE KEY-----", "PRIVATE KEY ----",
                                        "PRIVATE KEY BLOCK-----", "PuTTY-User-Key-File-"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(source->text, marks[i]))
            return true;
    /* The formats with no such mark are binary. */
    return strlen(source->text) != source->size;
}

static bool starts_with_public_key(const char *text)
{
    return text_starts_with(text, "ssh-") || text_starts_with(text, "ecdsa-") ||
           text_starts_with(text, "sk-");
}

/* Returns why the file must not be granted, or NULL. */
static const char *read_harmless(struct search *search, const char *real, struct source *source)
{
    if (host_read(search->host, real, HOST_LARGEST_TEXT, source))
        return "it cannot be checked for a private key";
    return holds_private_key(source) ? "it may hold a private key" : NULL;
}

static void add_witness(struct arena *arena, text_list *witnesses, const char *path)
{
    /* The list is shared with the mention that it came from. */
    witnesses->capacity = witnesses->count;
    LIST_PUSH(arena, witnesses, path);
}

/* False if the path has been met in this role, or is not of the wanted kind. */
static bool look_up(struct search *search, enum host_kind kind, struct ssh_file *file)
{
    if (!table_add(search->arena, &search->seen,
                   text_format(search->arena, "%u %u %s", file->role, kind, file->named)))
        return false;
    file->walk = host_walk(search->host, "/", file->named);
    LIST_EACH (link, &file->walk.links)
        add_witness(search->arena, &file->witnesses, *link);
    return file->walk.kind == kind;
}

static void add_file(struct search *search, enum ssh_role role, const char *path,
                     text_list witnesses)
{
    struct ssh_file file = {role, path, .witnesses = witnesses};
    struct source source;
    if (!look_up(search, HOST_FILE, &file))
        return;
    file.problem = read_harmless(search, file.walk.real, &source);
    if (!file.problem && role == SSH_PUBLIC_KEYS && !starts_with_public_key(source.text) &&
        !text_equal(path_name(path), "allowed_signers"))
        file.problem = "it is not a public key";
    LIST_PUSH(search->arena, &search->files, file);
}

/* Takes the first part off a path or a pattern. */
static const char *take_part(struct arena *arena, const char **rest)
{
    const char *part = text_until(arena, *rest + strspn(*rest, "/"), "/");
    *rest += strspn(*rest, "/") + strlen(part);
    return part;
}

/* Whether every file below a directory is harmless and, unless there is no `pattern`, matched by
 * that. A link gives nothing, since Landlock judges its target. */
static bool holds_only_settings(struct search *search, const char *directory, const char *pattern)
{
    const char *part = pattern ? take_part(search->arena, &pattern) : NULL;
    text_list names = host_list(search->host, directory);
    bool harmless = !errno;
    LIST_EACH (name, &names) {
        const char *path = path_join(search->arena, directory, *name);
        enum host_kind kind = host_examine(search->host, path)->kind;
        struct source source;
        if (kind == HOST_LINK)
            continue;
        if (!harmless || ++search->names > MOST_NAMES ||
            (part && fnmatch(part, *name, FNM_PERIOD) != 0))
            return false;
        harmless = kind == HOST_DIRECTORY
                       ? holds_only_settings(search, path, pattern)
                       : !(pattern && *pattern) && !read_harmless(search, path, &source);
    }
    return harmless;
}

/* Listing cannot be granted without reading. Below ssh's own directories, a file that the glob
 * passes over is taken for a disused piece of settings. */
static void add_listed_directory(struct search *search, const char *path, const char *pattern,
                                 text_list witnesses)
{
    struct ssh_file file = {SSH_SETTINGS, path, .witnesses = witnesses};
    if (!look_up(search, HOST_DIRECTORY, &file))
        return;
    const char *real = file.walk.real, *system = host_walk(search->host, "/", "/etc/ssh").real,
               *own = search->home ? host_walk(search->host, search->home, ".ssh").real : system;
    if (path_within(real, own) || path_within(real, system) ||
        roots_is_too_wide(search->roots, real) ||
        !holds_only_settings(search, real,
                             path_within(own, real) || path_within(system, real) ? NULL : pattern))
        file.problem = "it can hold more than ssh's settings";
    LIST_PUSH(search->arena, &search->files, file);
}

static void include(struct search *search, const char *directory, const char *pattern,
                    struct mention mention)
{
    const char *rest = pattern, *part = take_part(search->arena, &rest);
    if (!*part) {
        add_settings(search, directory, mention);
        return;
    }
    if (!strpbrk(part, "*?[")) {
        include(search, path_join(search->arena, directory, part), rest, mention);
        return;
    }
    struct host_walk walk = host_walk(search->host, "/", directory);
    text_list names = host_list(search->host, walk.real), of_directory = mention.witnesses;
    add_witness(search->arena, &mention.witnesses, walk.real);
    LIST_EACH (name, &names)
        if (fnmatch(part, *name, FNM_PERIOD) == 0 && ++search->names <= MOST_NAMES)
            include(search, path_join(search->arena, directory, *name), rest, mention);
    add_listed_directory(search, directory, pattern, of_directory);
}

/* Any other token depends on the connection, and is left to match nothing. */
static const char *expand_home(const struct search *search, const char *text)
{
    for (const char *const *home = TEXTS("~/", "%d/", "${HOME}/"); search->home && *home; home++)
        if (text_starts_with(text, *home))
            return text_format(search->arena, "%s/%s", search->home, text + strlen(*home));
    return text;
}

static bool has_keyword(const struct ssh_argument *argument, const char *keyword)
{
    return strcasecmp(argument->keyword, keyword) == 0;
}

static void follow(struct search *search, const struct ssh_argument *argument,
                   struct mention mention)
{
    const char *path = expand_home(search, argument->text);
    if (has_keyword(argument, "Include") && *path && strlen(path) < BLOB_PATH_SIZE)
        include(search, *path == '/' ? "/" : mention.base, path, mention);
    if (*path != '/')
        return;
    if (has_keyword(argument, "UserKnownHostsFile") ||
        has_keyword(argument, "GlobalKnownHostsFile"))
        add_file(search, SSH_KNOWN_HOSTS, path, mention.witnesses);
    bool is_identity = has_keyword(argument, "IdentityFile");
    /* Under any other name an identity is the private half, which there is no reason to open. */
    if (has_keyword(argument, "CertificateFile") || (is_identity && text_ends_with(path, ".pub")))
        add_file(search, SSH_PUBLIC_KEYS, path, mention.witnesses);
    for (const char *const *ending = TEXTS(".pub", "-cert.pub"); is_identity && *ending; ending++)
        add_file(search, SSH_PUBLIC_KEYS, text_concat(search->arena, path, *ending),
                 mention.witnesses);
}

static void add_settings(struct search *search, const char *path, struct mention mention)
{
    struct ssh_file file = {SSH_SETTINGS, path, .witnesses = mention.witnesses,
                            .owner_is_checked = !text_equal(path, SSH_SYSTEM_SETTINGS)};
    struct source source;
    ssh_argument_list arguments = {0};
    if (mention.depth > DEEPEST_INCLUDE || ++search->names > MOST_NAMES ||
        !look_up(search, HOST_FILE, &file))
        return;
    file.problem = read_harmless(search, file.walk.real, &source);
    LIST_PUSH(search->arena, &search->files, file);
    if (file.problem)
        return;
    mention = (struct mention){mention.base, file.witnesses, mention.depth + 1};
    add_witness(search->arena, &mention.witnesses, file.walk.real);
    /* ssh will report a mistake itself. */
    ssh_parse(search->arena, source.text, &arguments);
    LIST_EACH (argument, &arguments)
        follow(search, argument, mention);
}

static void add_own_files(struct search *search)
{
    const char *directory = path_join(search->arena, search->home, ".ssh");
    text_list names = host_list(search->host, host_walk(search->host, "/", directory).real);
    LIST_EACH (name, &names) {
        const char *path = path_join(search->arena, directory, *name);
        if (text_is_among(*name, TEXTS("known_hosts", "known_hosts2")))
            add_file(search, SSH_KNOWN_HOSTS, path, (text_list){0});
        else if (text_ends_with(*name, ".pub") || text_equal(*name, "allowed_signers"))
            add_file(search, SSH_PUBLIC_KEYS, path, (text_list){0});
    }
    add_settings(search, path_join(search->arena, search->home, SSH_USER_SETTINGS),
                 (struct mention){.base = directory});
}

static void add_agent(struct search *search)
{
    struct ssh_file file = {SSH_AGENT, .named = host_variable(search->host, "SSH_AUTH_SOCK")};
    struct stat status;
    if (file.named && *file.named == '/' && look_up(search, HOST_SPECIAL, &file) &&
        lstat(file.walk.real, &status) == 0 && S_ISSOCK(status.st_mode))
        LIST_PUSH(search->arena, &search->files, file);
}

ssh_file_list ssh_files_find(struct host *host, const struct roots *roots)
{
    struct search search = {host, host->arena, roots, .home = roots->real[BLOB_ROOT_HOME]};
    add_agent(&search);
    add_file(&search, SSH_KNOWN_HOSTS, "/etc/ssh/ssh_known_hosts", (text_list){0});
    add_file(&search, SSH_KNOWN_HOSTS, "/etc/ssh/ssh_known_hosts2", (text_list){0});
    if (search.home)
        add_own_files(&search);
    add_settings(&search, SSH_SYSTEM_SETTINGS, (struct mention){.base = "/etc/ssh"});
    return search.files;
}
