/* First every file of settings is read, nearest first, which gives the paths that they name and the
 * credentials that they know of. Then each path is looked at, and kept if it is no secret. */
#include "compiler/resolve/git_settings.h"

#include "compiler/resolve/credentials.h"
#include "compiler/resolve/macos_places.h"
#include "stub/system/gitconfig/gitconfig.h"

#include <errno.h>

/* For the whole search, since a run may have written one of the files. */
enum { MOST_MENTIONS = 1000, MOST_BYTES_READ = 64 << 20, MOST_BYTES_PARSED = 2 << 20 };

enum role {
    ROLE_SETTINGS,
    ROLE_DATA,
    ROLE_DIRECTORY,
    ROLE_PROGRAM,
    ROLE_HOOKS,
    ROLE_PUBLIC,      /* public keys, which are often kept beside the private ones */
    ROLE_SIGNING_KEY, /* either half of a key */
    ROLE_SECRET,
    ROLE_HELPER, /* a command line, which may name a credential store */
};

/* The subsection "*" stands for any, or none. */
static const struct path_key {
    char section[12], subsection[8], key[20];
    enum role role;
} path_keys[] = {
    {"include", "", "path", ROLE_SETTINGS},
    {"includeif", "*", "path", ROLE_SETTINGS},
    {"blame", "", "ignorerevsfile", ROLE_DATA},
    {"commit", "", "template", ROLE_DATA},
    {"core", "", "attributesfile", ROLE_DATA},
    {"core", "", "excludesfile", ROLE_DATA},
    {"core", "", "fsmonitor", ROLE_PROGRAM},
    {"core", "", "hookspath", ROLE_HOOKS},
    {"credential", "*", "helper", ROLE_HELPER},
    {"diff", "", "orderfile", ROLE_DATA},
    {"fetch", "fsck", "skiplist", ROLE_DATA},
    {"format", "", "signaturefile", ROLE_DATA},
    {"fsck", "", "skiplist", ROLE_DATA},
    {"gpg", "ssh", "allowedsignersfile", ROLE_PUBLIC},
    {"gpg", "ssh", "revocationfile", ROLE_PUBLIC},
    {"http", "*", "cookiefile", ROLE_SECRET},
    {"http", "*", "pinnedpubkey", ROLE_DATA},
    {"http", "*", "proxysslcainfo", ROLE_DATA},
    {"http", "*", "proxysslcert", ROLE_SECRET},
    {"http", "*", "proxysslkey", ROLE_SECRET},
    {"http", "*", "sslcainfo", ROLE_DATA},
    {"http", "*", "sslcapath", ROLE_DIRECTORY},
    {"http", "*", "sslcert", ROLE_SECRET},
    {"http", "*", "sslkey", ROLE_SECRET},
    {"init", "", "templatedir", ROLE_DIRECTORY},
    {"mailmap", "", "file", ROLE_DATA},
    {"receive", "fsck", "skiplist", ROLE_DATA},
    {"user", "", "signingkey", ROLE_SIGNING_KEY},
};

/* One path, as one line names it. */
struct mention {
    const char *path;
    enum role role;
    text_list witnesses;
    unsigned depth;   /* how many files of settings led to it */
    const char *line; /* "FILE:LINE", or NULL for a file that git reads unasked */
    bool is_usual;    /* and no variable chose it either */
};

struct search {
    struct host *host;
    struct arena *arena;
    const struct roots *roots;
    LIST(struct mention) mentions;
    text_list secrets;     /* real paths */
    struct table contents; /* by real path */
    struct table warned;
    size_t bytes_read, bytes_parsed;
    bool is_incomplete; /* some settings were not read, so `secrets` may lack one */
};

struct content {
    struct source source;
    int error;
};

/* Always false. */
static bool leave_out(struct search *search, const struct mention *mention, const char *why)
{
    if (table_add(search->arena, &search->warned, mention->path))
        report_warning(search->host->report, NOWHERE, "%s%sgit is not given %s: %s",
                       mention->line ? mention->line : "", mention->line ? ": " : "", mention->path,
                       why);
    return false;
}

static const struct content *content_of(struct search *search, const char *real)
{
    struct content *content = table_value(search->arena, &search->contents, real, sizeof *content);
    if (content->source.name)
        return content;
    content->error =
        host_read(search->host, real, MOST_BYTES_READ - search->bytes_read, &content->source);
    search->bytes_read += content->source.size;
    return content;
}

static bool holds_private_key(const struct source *source)
{
    static const char label[] = "PRIVATE KEY";
    const char *end = source->text + source->size;
    for (const char *at = source->text; (at = memmem(at, (size_t)(end - at), label, strlen(label)));
         at++)
        if (text_starts_with(at + strlen(label), "-----") ||
            text_starts_with(at + strlen(label), " BLOCK-----"))
            return true;
    return text_starts_with(source->text, "PuTTY-User-Key-File");
}

static bool is_public_key(const struct source *source)
{
    return text_starts_with(source->text, "ssh-") || text_starts_with(source->text, "ecdsa-") ||
           text_starts_with(source->text, "sk-ssh-") || text_starts_with(source->text, "sk-ecdsa-");
}

static const char *expand(struct search *search, const char *value)
{
    return gitconfig_expand_path(search->arena, value, search->roots->named[BLOB_ROOT_HOME]);
}

static void add_secret(struct search *search, const char *path)
{
    if (path && *path == '/')
        LIST_PUSH(search->arena, &search->secrets, host_walk(search->host, "/", path).real);
}

/* As in `store --file ~/tokens`, or `store --file=$HOME/tokens`. */
static void add_credential_store(struct search *search, const char *command)
{
    const char *path = strstr(command, "--file");
    if (!path)
        return;
    path += strlen("--file");
    path += strspn(path, "= ");
    bool quoted = *path == '\'' || *path == '"';
    path = text_until(search->arena, path + quoted, quoted ? "'\"" : " ");
    if (text_starts_with(path, "$HOME/"))
        path = text_concat(search->arena, "~", path + strlen("$HOME"));
    add_secret(search, expand(search, path));
}

static void cut_short(struct search *search)
{
    search->is_incomplete = true;
    if (table_add(search->arena, &search->warned, ""))
        report_warning(search->host->report, NOWHERE,
                       "git's settings are too long or name too many paths, so some of what they "
                       "name is not granted");
}

static void add_mention(struct search *search, struct mention mention)
{
    if (search->mentions.count < MOST_MENTIONS)
        LIST_PUSH(search->arena, &search->mentions, mention);
    else
        cut_short(search);
}

/* Git signs with the agent's copy of a private key, and for that reads only the public half. */
static void add_signing_key(struct search *search, struct mention key)
{
    struct host_walk walk = host_walk(search->host, "/", key.path);
    if (walk.kind != HOST_FILE || !is_public_key(&content_of(search, walk.real)->source)) {
        add_secret(search, key.path);
        key.path = text_concat(search->arena, key.path, ".pub");
    }
    key.role = ROLE_PUBLIC;
    add_mention(search, key);
}

static const struct path_key *find_path_key(const struct gitconfig_entry *entry)
{
    for (const struct path_key *key = path_keys; key < path_keys + COUNT_OF(path_keys); key++)
        if (text_equal(key->section, entry->section) && text_equal(key->key, entry->key) &&
            (*key->subsection == '*' ||
             (entry->subsection ? *key->subsection && text_equal(key->subsection, entry->subsection)
                                : !*key->subsection)))
            return key;
    return NULL;
}

/* `file` is the mention of the file that holds the entry, with itself among its witnesses. */
static void follow_entry(struct search *search, const struct mention *file,
                         const struct gitconfig_entry *entry)
{
    const struct path_key *key = find_path_key(entry);
    if (!key || !entry->value || !*entry->value)
        return;
    if (key->role == ROLE_HELPER) {
        add_credential_store(search, entry->value);
        return;
    }
    struct mention mention = {expand(search, entry->value), key->role, file->witnesses,
                              file->depth + 1,
                              .line = text_format(search->arena, "%s:%u", file->path, entry->line)};
    if (!mention.path) {
        mention.path = entry->value;
        leave_out(search, &mention, "that home directory is not known");
        return;
    }
    /* An include starts beside the file as git opened it, even if that is a link. Any other
     * relative path starts in the repository, which is no business of this search. */
    if (key->role == ROLE_SETTINGS)
        mention.path =
            path_join(search->arena, path_parent(search->arena, file->path), mention.path);
    if (*mention.path != '/')
        return;
    if (key->role == ROLE_SECRET)
        add_secret(search, mention.path);
    else if (key->role == ROLE_SIGNING_KEY)
        add_signing_key(search, mention);
    else
        add_mention(search, mention);
}

/* Adds what `walk` passed through and came to. The list may be shared, so it is copied first. */
static void add_witnesses(struct arena *arena, text_list *witnesses, const struct host_walk *walk)
{
    witnesses->capacity = witnesses->count;
    LIST_EACH (link, &walk->links)
        LIST_PUSH(arena, witnesses, path_parent(arena, *link));
    LIST_PUSH(arena, witnesses, walk->real);
}

static void parse_settings(struct search *search, const struct mention *file,
                           const struct source *source)
{
    search->bytes_parsed += source->size;
    if (search->bytes_parsed > MOST_BYTES_PARSED) {
        cut_short(search);
        return;
    }
    struct gitconfig config = gitconfig_parse(search->arena, source->text, source->size);
    search->is_incomplete |= config.bad_line != 0;
    if (config.bad_line &&
        table_add(search->arena, &search->warned, text_concat(search->arena, ":", source->name)))
        report_warning(search->host->report, NOWHERE,
                       "%s:%u: this is not valid in git's settings, so nothing that is named from "
                       "here on is granted",
                       file->path, config.bad_line);
    LIST_EACH (entry, &config.entries)
        follow_entry(search, file, entry);
}

/* Whatever keeps a file from being read is reported later, with those of the other roles. */
static void read_settings(struct search *search, struct mention file)
{
    struct host_walk walk = host_walk(search->host, "/", file.path);
    search->is_incomplete |= walk.kind == HOST_HIDDEN;
    if (walk.kind != HOST_FILE || file.depth > GITCONFIG_DEEPEST_INCLUDE ||
        text_list_has(&file.witnesses, walk.real))
        return;
    const struct content *content = content_of(search, walk.real);
    search->is_incomplete |= content->error != 0;
    add_witnesses(search->arena, &file.witnesses, &walk);
    parse_settings(search, &file, &content->source);
}

/* The hooks themselves are often links into a directory of dotfiles. */
static void list_hooks(struct search *search, struct mention hooks, const struct host_walk *walk)
{
    text_list names = host_list(search->host, walk->real);
    if (errno)
        leave_out(search, &hooks, "it cannot be listed");
    add_witnesses(search->arena, &hooks.witnesses, walk);
    hooks.role = ROLE_PROGRAM;
    LIST_EACH (name, &names) {
        hooks.path = path_join(search->arena, walk->real, *name);
        if (host_examine(search->host, hooks.path)->kind == HOST_LINK &&
            host_walk(search->host, "/", hooks.path).kind == HOST_FILE)
            add_mention(search, hooks);
    }
}

static bool holds_credentials(struct search *search, const char *directory)
{
    for (size_t i = 0; i < credential_place_count; i++) {
        if (!search->roots->real[credential_places[i].root])
            continue;
        struct host_walk walk = roots_walk(search->host, search->roots, credential_places[i]);
        if (walk.kind != HOST_MISSING && path_overlap(directory, walk.real))
            return true;
    }
    return false;
}

static bool may_grant_directory(struct search *search, const struct mention *mention,
                                const struct host_walk *walk)
{
    if (walk->kind != HOST_DIRECTORY)
        return leave_out(search, mention, "it is not a directory");
    if (roots_is_too_wide(search->roots, walk->real))
        return leave_out(search, mention, "it is your home directory, or above it");
    /* Any command can shut a file, and must not get the credentials that it names by that. */
    if (search->is_incomplete)
        return leave_out(search, mention,
                         "settings that were not read may keep a credential there");
    return !holds_credentials(search, walk->real) ||
           leave_out(search, mention, "credentials are kept there");
}

static bool is_among_credentials(struct search *search, enum role role, const char *path)
{
    bool is_beside_keys = text_equal(path_name(path_parent(search->arena, path)), ".ssh");
    return !(role == ROLE_PUBLIC && is_beside_keys) &&
           credentials_include(search->host, search->roots, path);
}

static bool may_grant_file(struct search *search, const struct mention *mention,
                           const struct host_walk *walk)
{
    if (walk->kind != HOST_FILE)
        return leave_out(search, mention, "it is not a regular file");
    bool was_chosen = !mention->is_usual || walk->links.count;
    if (was_chosen &&
        (is_among_credentials(search, mention->role, walk->real) ||
         is_among_credentials(search, mention->role, path_tidy(search->arena, mention->path))))
        return leave_out(search, mention, "credentials are kept there");
    /* A program may be large, and is no key. */
    if (mention->role == ROLE_PROGRAM && walk->executable)
        return true;
    const struct content *content = content_of(search, walk->real);
    if (content->error)
        return leave_out(
            search, mention,
            text_concat(search->arena, "it cannot be read: ", strerror(content->error)));
    if (holds_private_key(&content->source))
        return leave_out(search, mention, "it holds a private key");
    return mention->role != ROLE_SETTINGS || mention->depth <= GITCONFIG_DEEPEST_INCLUDE ||
           leave_out(search, mention, "it is included more deeply than git allows");
}

static bool may_grant(struct search *search, const struct mention *mention,
                      const struct host_walk *walk)
{
    /* /dev/null is the usual way to say "none", and every policy grants it. */
    if (walk->kind == HOST_MISSING || text_equal(walk->real, "/dev/null"))
        return false;
    if (walk->kind == HOST_HIDDEN)
        return leave_out(search, mention, "a directory on the way to it cannot be searched");
    bool is_directory = mention->role == ROLE_DIRECTORY || mention->role == ROLE_HOOKS;
    if (!(is_directory ? may_grant_directory : may_grant_file)(search, mention, walk))
        return false;
    LIST_EACH (secret, &search->secrets)
        if (path_within(walk->real, *secret))
            return leave_out(search, mention, "git's settings keep a credential there");
    return true;
}

static void start_at(struct search *search, enum blob_root root, const char *path, bool is_usual)
{
    const char *directory = search->roots->named[root];
    if (directory && (root || *path == '/'))
        add_mention(search, (struct mention){path_join(search->arena, directory, path),
                                             .role = ROLE_SETTINGS, .is_usual = is_usual});
}

/* Where git's own variables are set, it reads those files instead of the usual ones. */
static void start(struct search *search)
{
    const char *system = host_variable(search->host, "GIT_CONFIG_SYSTEM"),
               *global = host_variable(search->host, "GIT_CONFIG_GLOBAL");
    add_mention(search,
                (struct mention){"/etc/gitattributes", .role = ROLE_DATA, .is_usual = true});
    start_at(search, BLOB_ROOT_SYSTEM, system ? system : "/etc/gitconfig", !system);
    if (global) {
        start_at(search, BLOB_ROOT_SYSTEM, global, false);
        return;
    }
    struct place config = macos_xdg_place(search->arena, search->roots,
                                          (struct place){BLOB_ROOT_CONFIG, "git/config"});
    start_at(search, config.root, config.path, true);
    start_at(search, BLOB_ROOT_HOME, ".gitconfig", true);
}

git_file_list git_settings_files(struct host *host, const struct roots *roots)
{
    struct search search = {host, host->arena, .roots = roots};
    git_file_list files = {0};
    start(&search);
    /* By index and by copy, because the list grows. */
    for (size_t i = 0; i < search.mentions.count; i++)
        if (search.mentions.items[i].role == ROLE_SETTINGS)
            read_settings(&search, search.mentions.items[i]);
    for (size_t i = 0; i < search.mentions.count; i++) {
        struct mention mention = search.mentions.items[i];
        struct host_walk walk = host_walk(host, "/", mention.path);
        if (!may_grant(&search, &mention, &walk))
            continue;
        LIST_PUSH(host->arena, &files,
                  (struct git_file){mention.path, mention.witnesses,
                                    mention.role == ROLE_HOOKS || mention.role == ROLE_PROGRAM});
        if (mention.role == ROLE_HOOKS)
            list_hooks(&search, mention, &walk);
    }
    return files;
}
