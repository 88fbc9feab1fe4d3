/* Removes a scratch, and what its runs left elsewhere. */
#include "compiler/bulle/scratch/files.h"
#include "compiler/bulle/scratch/scratch.h"
#include "compiler/host/write.h"
#include "stub/blob/places.h"
#include "stub/system/private_places.h"
#include "stub/system/removal/remove.h"

#include <errno.h>
#include <unistd.h>

static const char *temporary_path(const struct scratch *scratch)
{
    struct places_temp temp;
    places_locate_temp(scratch->host->environment, geteuid(), scratch->clone, &temp);
    return text_format(scratch->host->arena, "%s/%s/%s", temp.base, temp.user, temp.workspace);
}

bool scratch_remember_temporary(const struct scratch *scratch)
{
    const char *path = temporary_path(scratch);
    return scratch_write_list(scratch, ".temporary", &(text_list){&path, 1, 1});
}

static void tick(void *progress)
{
    progress_tick(progress);
}

static bool remove_in(struct scratch *scratch, int directory, const char *path)
{
    return remove_tree(directory, path_name(path), tick, &scratch->progress) ||
           scratch_fail(scratch, "remove", path, "");
}

/* In a shared /tmp, the directory above it may be anyone's. */
static bool remove_temporary(struct scratch *scratch, const char *path)
{
    struct stat status;
    int parent = file_open_directory(AT_FDCWD, path_parent(scratch->host->arena, path));
    bool is_ours = parent >= 0 && fstat(parent, &status) == 0 && status.st_uid == geteuid();
    return file_close(parent, !is_ours || remove_in(scratch, parent, path));
}

/* There is one for each agent that ran here, and their names end alike. A launch follows no link
 * below $STATE, and neither does this. */
static bool remove_kept_homes(struct scratch *scratch)
{
    struct arena *arena = scratch->host->arena;
    char state[BLOB_PATH_SIZE], ending[KEPT_HOME_NAME_SIZE];
    struct file_tree tree;
    text_list names;
    bool removed = true;
    if (!places_locate(scratch->host->environment, BLOB_NATIVE_TARGET, BLOB_ROOT_STATE, state) ||
        !file_tree_open(arena, state, &tree))
        return true;
    kept_home_name("", scratch->clone, ending);
    file_tree_list(&tree, KEPT_HOMES, &names);
    LIST_EACH (name, &names) {
        const char *path = path_join(arena, KEPT_HOMES, *name);
        if (text_ends_with(*name, ending))
            removed &=
                remove_in(scratch, file_tree_parent(&tree, path), path_join(arena, state, path));
    }
    file_tree_close(&tree);
    return removed;
}

static bool remove_all_but_record(struct scratch *scratch)
{
    struct host *host = scratch->host;
    text_list temporary, names = host_list(host, scratch->directory);
    bool removed =
        scratch_read_list(scratch, ".temporary", &temporary) && remove_kept_homes(scratch);
    LIST_PUSH(host->arena, &temporary, temporary_path(scratch));
    LIST_EACH (path, &temporary)
        removed = removed && remove_temporary(scratch, *path);
    int directory = file_open_directory(AT_FDCWD, scratch->directory);
    LIST_EACH (name, &names)
        removed = removed && (text_equal(*name, ".wiping") ||
                              remove_in(scratch, directory, scratch_file(scratch, *name)));
    return file_close(directory, removed);
}

/* The record is renamed first, since a pull would take the files that are gone for deleted. It goes
 * last, so that a wipe that is cut short can be listed and tried again. */
bool scratch_remove(struct scratch *scratch)
{
    if (scratch->state != SCRATCH_HALF_WIPED && !scratch_rename(scratch, ".record", ".wiping"))
        return false;
    scratch->state = SCRATCH_HALF_WIPED;
    scratch_begin_step(scratch, "removing", scratch->directory);
    return remove_all_but_record(scratch) && write_remove_tree(scratch->host, scratch->directory);
}
