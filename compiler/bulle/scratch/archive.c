#include "compiler/bulle/scratch/archive.h"

#include "stub/system/status.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* From this size on, sharing blocks is quicker than copying them. It needs them aligned. */
enum { SMALLEST_SHARED = 65536, BLOCK_SIZE = 4096 };

struct version version_of(const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        return (struct version){VERSION_FILE, status->st_mode & 0777, 0, (uint64_t)status->st_size};
    if (S_ISDIR(status->st_mode))
        return (struct version){VERSION_DIRECTORY, status->st_mode & 0777, 0, 0};
    return (struct version){.kind = S_ISLNK(status->st_mode) ? VERSION_LINK : VERSION_SPECIAL};
}

void version_format(struct buffer *text, struct version version)
{
    buffer_format(text, "%c %o %" PRIu64 " %" PRIu64 " ", version.kind, version.mode,
                  version.offset, version.size);
}

uint64_t version_parse_number(const char **text, int radix)
{
    char *end;
    uint64_t number = strtoull(*text, &end, radix);
    *text = end + (*end == ' ');
    return number;
}

struct version version_parse(const char **text)
{
    struct version version = {.kind = (enum version_kind)(unsigned char)**text};
    *text += **text != '\0';
    version.mode = (unsigned)version_parse_number(text, 8);
    version.offset = version_parse_number(text, 10);
    version.size = version_parse_number(text, 10);
    return version;
}

bool change_path_is_sound(struct arena *arena, const char *path)
{
    return *path && *path != '/' && !strstr(text_format(arena, "/%s/", path), "/../");
}

static bool holds(const struct scratch *scratch, uint64_t offset, uint64_t size)
{
    return offset <= scratch->archive_size && size <= scratch->archive_size - offset;
}

static int compare_changes(const void *a, const void *b)
{
    return path_compare(((const struct change *)a)->path, ((const struct change *)b)->path);
}

void change_list_sort(change_list *changes)
{
    LIST_SORT(changes, compare_changes);
}

bool archive_open(struct scratch *scratch)
{
    struct stat status;
    const char *path = scratch_file(scratch, ".archive");
    scratch->archive = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (scratch->archive < 0 || fstat(scratch->archive, &status) < 0)
        return scratch_fail(scratch, "open", path, "");
    scratch->archive_size = (uint64_t)status.st_size;
    return holds(scratch, scratch->base.offset, scratch->base.size) ||
           file_close(scratch->archive,
                      report_failure(scratch->host->report, STATUS_SETUP, NOWHERE,
                                     "%s is cut short, so the scratch cannot be compared with its "
                                     "start; its files are in %s",
                                     path, scratch->clone));
}

void archive_trim(struct scratch *scratch)
{
    if (ftruncate(scratch->archive, (off_t)(scratch->base.offset + scratch->base.size)) < 0)
        report_warning(scratch->host->report, NOWHERE, "cannot shorten %s: %s",
                       scratch_file(scratch, ".archive"), strerror(errno));
}

bool archive_add_bytes(struct scratch *scratch, const void *bytes, size_t size,
                       struct version *version)
{
    version->offset = scratch->archive_size;
    version->size = size;
    for (size_t done = 0; done < size;) {
        ssize_t wrote = pwrite(scratch->archive, (const char *)bytes + done, size - done,
                               (off_t)(version->offset + done));
        if (wrote < 0)
            return false;
        done += (size_t)wrote;
    }
    scratch->archive_size += size;
    return true;
}

static bool add_file(struct scratch *scratch, int directory, const char *name,
                     struct version *version)
{
    bool share = version->size >= SMALLEST_SHARED;
    uint64_t end = scratch->archive_size;
    int file = file_open(directory, name);
    version->offset = share ? (end + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE : end;
    bool added = file >= 0 && file_copy((struct file_range){file, 0},
                                        (struct file_range){scratch->archive, version->offset},
                                        &version->size, share, &scratch->progress);
    if (added)
        scratch->archive_size = version->offset + version->size;
    return file_close(file, added);
}

bool archive_add(struct scratch *scratch, int directory, const char *name,
                 const struct stat *status, struct version *version)
{
    char target[BLOB_PATH_SIZE];
    *version = version_of(status);
    if (version->kind != VERSION_LINK)
        return version->kind != VERSION_FILE || add_file(scratch, directory, name, version);
    ssize_t size = readlinkat(directory, name, target, sizeof target);
    return size >= 0 && archive_add_bytes(scratch, target, (size_t)size, version);
}

static bool read_exactly(struct file_range from, char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(from.file, bytes + done, size - done, (off_t)(from.offset + done));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static struct file_range range_of(const struct scratch *scratch, struct version version)
{
    return (struct file_range){scratch->archive, version.offset};
}

char *archive_read(struct scratch *scratch, struct version version)
{
    errno = ENODATA;
    if (version.size && !holds(scratch, version.offset, version.size))
        return NULL;
    char *bytes = arena_allocate(scratch->host->arena, (size_t)version.size + 1, 1);
    return read_exactly(range_of(scratch, version), bytes, (size_t)version.size) ? bytes : NULL;
}

bool archive_copy_out(struct scratch *scratch, struct version version, struct file_range to)
{
    uint64_t size = version.size;
    if (!file_copy(range_of(scratch, version), to, &size, size >= SMALLEST_SHARED,
                   &scratch->progress))
        return false;
    errno = ENODATA;
    return size == version.size;
}

bool archive_extract(struct scratch *scratch, struct version version, int directory,
                     const char *name)
{
    if (version.kind == VERSION_LINK) {
        const char *target = archive_read(scratch, version);
        return target && symlinkat(target, directory, name) == 0;
    }
    int file = file_create(directory, name, version.mode);
    if (file < 0 || !archive_copy_out(scratch, version, (struct file_range){file, 0}))
        return file_close(file, false);
    return close(file) == 0;
}

static enum comparison same_if(bool is_same)
{
    return is_same ? COMPARISON_SAME : COMPARISON_DIFFERENT;
}

/* `other` may be a file that shrinks as we read. */
static enum comparison compare_bytes(struct scratch *scratch, struct version version,
                                     struct file_range other)
{
    char ours[32768], theirs[sizeof ours];
    for (struct file_range one = range_of(scratch, version); version.size;) {
        size_t size = version.size < sizeof ours ? (size_t)version.size : sizeof ours;
        if (!read_exactly(one, ours, size))
            return COMPARISON_FAILED;
        if (!read_exactly(other, theirs, size))
            return errno == ENODATA ? COMPARISON_DIFFERENT : COMPARISON_FAILED;
        if (memcmp(ours, theirs, size) != 0)
            return COMPARISON_DIFFERENT;
        one.offset += size;
        other.offset += size;
        version.size -= size;
        progress_tick(&scratch->progress);
    }
    return COMPARISON_SAME;
}

static enum comparison compare_link(struct scratch *scratch, struct version version, int directory,
                                    const char *name)
{
    char target[BLOB_PATH_SIZE];
    ssize_t size = readlinkat(directory, name, target, sizeof target);
    const char *stored = size < 0 ? NULL : archive_read(scratch, version);
    return stored ? same_if((uint64_t)size == version.size && !memcmp(stored, target, (size_t)size))
                  : COMPARISON_FAILED;
}

enum comparison archive_compare(struct scratch *scratch, struct version version, int directory,
                                const char *name)
{
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return file_is_absent(errno) ? same_if(version.kind == VERSION_ABSENT) : COMPARISON_FAILED;
    struct version found = version_of(&status);
    if (found.kind != version.kind || found.mode != version.mode)
        return COMPARISON_DIFFERENT;
    if (found.kind == VERSION_LINK)
        return compare_link(scratch, version, directory, name);
    if (found.kind != VERSION_FILE || found.size != version.size)
        return same_if(found.kind == VERSION_DIRECTORY);
    int file = file_open(directory, name);
    enum comparison result = file < 0
                                 ? COMPARISON_FAILED
                                 : compare_bytes(scratch, version, (struct file_range){file, 0});
    file_close(file, true);
    return result;
}

enum comparison archive_compare_content(struct scratch *scratch, struct version one,
                                        struct version other)
{
    if (one.kind != other.kind || one.size != other.size)
        return COMPARISON_DIFFERENT;
    return one.offset == other.offset ? COMPARISON_SAME
                                      : compare_bytes(scratch, one, range_of(scratch, other));
}
