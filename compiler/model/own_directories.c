/* The right to write in the kept home or a fresh directory reaches the grants that are mounted in
 * it, and a read-only mount does not stop writing to a named pipe. So a blob gains the pipes of
 * such a grant when it gains a view, or when its view gains one of those directories. */
#include "compiler/model/own_directories.h"

#include "compiler/model/sections.h"
#include "stub/system/private_places.h"

static const char *const holders_of_homes[] = {"/home", "/var/home", NULL};

static bool may_lie_in_own_directory(const struct blob_record *rule, const char *path)
{
    if (rule->root)
        return rule->root != BLOB_ROOT_PROCESS;
    return path_within_any(private_fresh_directories, path) ||
           path_within_any(holders_of_homes, path) || path_within("/root", path);
}

/* A grant of such a directory, or of one above it, shows the host's instead. */
static bool may_replace_own_directory(struct arena *arena, const struct blob_record *rule)
{
    if (rule->root)
        return !rule->size && (rule->root == BLOB_ROOT_HOME || rule->root == BLOB_ROOT_CACHE ||
                               rule->root == BLOB_ROOT_RUNTIME);
    const char *path = text_concat(arena, "/", rule->data);
    for (const char *const *fresh = private_fresh_directories; *fresh; fresh++)
        if (path_within(path, *fresh))
            return true;
    return text_is_among(path, holders_of_homes) || text_equal(path, "/root") ||
           text_is_among(path_parent(arena, path), holders_of_homes);
}

static bool is_covered(const struct decoded *decoded, const struct blob_record *wanted,
                       unsigned right)
{
    LIST_EACH (item, &decoded->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        if (!item->parameter && rule->flags & right &&
            (rule->root == wanted->root ? path_within(rule->data, wanted->data)
                                        : !rule->root && !rule->size))
            return true;
    }
    return false;
}

/* Linking decides this, as in resolve/private.c. The view gets the host's directory from a user's
 * grant of it, or from a write grant above it. */
static bool stays_fresh_once_linked(const struct decoded *portable, const char *directory)
{
    LIST_EACH (item, &portable->sections[BLOB_RULES]) {
        const struct blob_record *rule = &item->record;
        if (rule->root || item->parameter || !path_within(rule->data, directory))
            continue;
        if (text_equal(rule->data, directory) ? !origin_is_built_in(item_origin(item, BLOB_READ))
                                              : rule->flags & BLOB_WRITE)
            return false;
    }
    return true;
}

bool decoded_keeps_shared_memory_fresh(const struct decoded *decoded)
{
    if (!decoded_is_linked(decoded))
        return decoded_first(decoded, BLOB_PRIVATE) && stays_fresh_once_linked(decoded, "dev/shm");
    LIST_EACH (item, &decoded->sections[BLOB_PRIVATE])
        if (item->record.kind == BLOB_PRIVATE_STAYS_FRESH)
            return true;
    return false;
}

static bool has_rule_at(const struct decoded *decoded, const char *path)
{
    LIST_EACH (rule, &decoded->sections[BLOB_RULES])
        if (!rule->parameter && !rule->record.root && text_equal(rule->record.data, path))
            return true;
    return false;
}

/* Such a policy can keep files and run them already, which is all that a view's own directories
 * add. A view has at least its /dev/shm for that, unless it shows the host's. */
static bool can_write_and_run(const struct decoded *decoded)
{
    static const struct blob_record shared_memory = {.data = "dev/shm"};
    if (decoded_always_grants(decoded, BLOB_RIGHTS))
        return true;
    return decoded_first(decoded, BLOB_PRIVATE) &&
           (decoded_keeps_shared_memory_fresh(decoded) ||
            !is_covered(decoded, &shared_memory, BLOB_READ));
}

/* A view has no writable directory above the mount that it shares with the workspace. */
static bool gains_own_directory(const struct comparison *comparison)
{
    const struct decoded *base = comparison->base, *own = comparison->candidate;
    LIST_EACH (item, &base->sections[BLOB_PRIVATE])
        if (item->record.kind == BLOB_PRIVATE_SHARES_MOUNT && !decoded_has(own, item, 0))
            return true;
    LIST_EACH (rule, &base->sections[BLOB_RULES])
        if (may_replace_own_directory(comparison->arena, &rule->record) &&
            !is_covered(own, &rule->record, BLOB_READ))
            return true;
    if (has_rule_at(base, "dev/shm") && !has_rule_at(own, "dev/shm"))
        return true;
    if (decoded_keeps_shared_memory_fresh(own) && !decoded_keeps_shared_memory_fresh(base))
        return true;
    const struct item *before = decoded_first(base, BLOB_PRIVATE);
    return !before || (!decoded_is_linked(own) && before->record.kind == BLOB_PRIVATE_PREFERRED &&
                       decoded_first(own, BLOB_PRIVATE)->record.kind == BLOB_PRIVATE_REQUIRED);
}

/* A grant that is left to linking may be anywhere. */
static const struct item *first_exposed_grant(const struct comparison *comparison)
{
    const struct decoded *own = comparison->candidate;
    LIST_EACH (item, &own->sections[BLOB_RULES])
        if (may_lie_in_own_directory(&item->record,
                                     text_concat(comparison->arena, "/", item->record.data)) &&
            !(item->record.flags & BLOB_WRITE) &&
            !is_covered(comparison->base, &item->record, BLOB_WRITE))
            return item;
    LIST_EACH (item, &own->sections[BLOB_DEFERRED])
        if (item->record.kind == BLOB_DEFERRED_ENTRY && !(item->record.flags & BLOB_WRITE))
            return item;
    return NULL;
}

void compare_own_directories(struct comparison *comparison)
{
    const struct item *base = decoded_first(comparison->base, BLOB_PRIVATE),
                      *own = decoded_first(comparison->candidate, BLOB_PRIVATE),
                      *grant = first_exposed_grant(comparison);
    bool gains_one = gains_own_directory(comparison);
    if ((base && !text_equal(base->record.data, own->record.data)) ||
        (gains_one && !can_write_and_run(comparison->base)))
        comparison_gain(
            comparison, "private",
            text_format(comparison->arena,
                        "writing and running files in the kept home of \"%s\" or a fresh directory",
                        own->record.data),
            item_origin(own, 0));
    if (gains_one && grant)
        comparison_gain(comparison, "private",
                        text_format(comparison->arena,
                                    "writing to named pipes in read-only grants, such as \"%s\"",
                                    describe_item(comparison->arena, grant)),
                        item_origin(grant, 0));
}
