#include "stub/blob/places.h"

#include "stub/blob/format.h"
#include "stub/blob/sha256.h"

#include <string.h>

static const struct {
    char variable[16], on_linux[13], on_macos[28];
} xdg[] = {
    {"XDG_CONFIG_HOME", ".config", "Library/Application Support"},
    {"XDG_DATA_HOME", ".local/share", "Library/Application Support"},
    {"XDG_CACHE_HOME", ".cache", "Library/Caches"},
    {"XDG_STATE_HOME", ".local/state", "Library/Application Support"},
    {"XDG_RUNTIME_DIR", "", ""},
};

const char *places_variable(char *const *environment, const char *name)
{
    size_t size = strlen(name);
    for (; *environment; environment++)
        if (**environment == *name && !strncmp(*environment, name, size) &&
            (*environment)[size] == '=')
            return *environment + size + 1;
    return NULL;
}

const char *places_xdg_name(enum blob_root root)
{
    bool known = root >= BLOB_ROOT_CONFIG && root <= BLOB_ROOT_RUNTIME;
    return known ? xdg[root - BLOB_ROOT_CONFIG].variable : NULL;
}

const char *places_xdg_default(enum blob_target target, enum blob_root root)
{
    if (!places_xdg_name(root) || root == BLOB_ROOT_RUNTIME)
        return NULL;
    size_t row = root - BLOB_ROOT_CONFIG;
    return target == BLOB_MACOS ? xdg[row].on_macos : xdg[row].on_linux;
}

bool places_clean(const char *text, char path[BLOB_PATH_SIZE])
{
    if (!text || *text != '/' || strlen(text) >= BLOB_PATH_SIZE)
        return false;
    char *out = path;
    while (*text) {
        const char *part = text++;
        while (*text && *text != '/')
            text++;
        size_t size = (size_t)(text - part);
        if (size == 3 && !strncmp(part, "/..", 3))
            return false;
        if (size > 2 || (size == 2 && part[1] != '.'))
            out = (char *)memcpy(out, part, size) + size;
    }
    if (out == path)
        *out++ = '/';
    *out = '\0';
    return true;
}

const char *places_below(const char *directory, const char *path)
{
    size_t size = strlen(directory);
    if (strncmp(directory, path, size) != 0)
        return NULL;
    if (!size || directory[size - 1] == '/' || !path[size])
        return path + size;
    return path[size] == '/' ? path + size + 1 : NULL;
}

/* A value that would turn a grant of $CACHE into one of home is ignored. Not inlined, so that a
 * launch without the variable never touches the buffer's page. */
__attribute__((noinline)) static bool take_moved(const char *value, bool has_home,
                                                 char path[BLOB_PATH_SIZE])
{
    char moved[BLOB_PATH_SIZE];
    return places_clean(value, moved) && !places_below(moved, has_home ? path : "/") &&
           format(path, BLOB_PATH_SIZE, "%s", moved);
}

bool places_locate(char *const *environment, enum blob_target target, enum blob_root root,
                   char path[BLOB_PATH_SIZE])
{
    bool has_home = places_clean(places_variable(environment, "HOME"), path);
    if (!places_xdg_name(root))
        return root == BLOB_ROOT_HOME && has_home;
    const char *moved = places_variable(environment, places_xdg_name(root));
    if (moved && take_moved(moved, has_home, path))
        return true;
    const char *usual = places_xdg_default(target, root);
    size_t size = has_home && path[1] ? strlen(path) : 0;
    return has_home && usual && format(path + size, BLOB_PATH_SIZE - size, "/%s", usual);
}

void places_locate_temp(char *const *environment, unsigned uid, const char *workspace,
                        struct places_temp *temp)
{
    char hex[SHA256_HEX_SIZE];
    if (!places_clean(places_variable(environment, "TMPDIR"), temp->base))
        format(temp->base, sizeof temp->base, "/tmp");
    format(temp->user, sizeof temp->user, "bulle-%u", uid);
    sha256_hex(workspace, strlen(workspace), hex);
    format(temp->workspace, sizeof temp->workspace, "%s", hex);
}

bool places_match_span(char star, const char *pattern, const char *end, const char *name)
{
    const char *after_star = NULL, *resume = NULL;
    while (*name) {
        if (pattern < end && *pattern == star) {
            after_star = ++pattern;
            resume = name;
        } else if (pattern < end && *pattern == *name) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == star)
        pattern++;
    return pattern == end;
}

bool places_match(const char *pattern, const char *name)
{
    return places_match_span('*', pattern, pattern + strlen(pattern), name);
}

bool blob_rule_spares_terminals(const struct blob_record *rule)
{
    return rule->root == BLOB_ROOT_SYSTEM && !*rule->data && !(rule->flags & BLOB_WRITE) &&
           !rule->value;
}

bool places_is_terminal(const char *name)
{
    return places_below("pts", name) || !strcmp(name, "console") || !strncmp(name, "vcs", 3) ||
           (!strncmp(name, "tty", 3) && name[3]);
}
