#include "stub/system/files.h"

#include "stub/blob/blob.h"
#include "stub/system/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

bool files_read(int directory, const char *path, char *text, size_t room)
{
    int file = openat(directory, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, text, room - 1);
    int error = errno;
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
    errno = error;
    return size >= 0;
}

bool files_write(int directory, const char *path, const char *text)
{
    int file = openat(directory, path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    int error = errno;
    if (file >= 0)
        close(file);
    errno = error;
    return written;
}

static bool is_dots(const char *name)
{
    return *name == '.' && (!name[1] || (name[1] == '.' && !name[2]));
}

#if defined(__linux__)

/* opendir would need a heap. */
bool files_list_at(int parent, const char *path, struct stat *status,
                   void (*visit)(const char *name, unsigned type, void *context), void *context)
{
    enum { LENGTH_OFFSET = 16, TYPE_OFFSET = 18, NAME_OFFSET = 19 };
    _Alignas(8) char entries[8192];
    /* musl's open would make a second call, which a search of a large tree feels. */
    int directory = (int)syscall(SYS_openat, parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    long size = status ? fstat(directory, status) : 0;
    while (size >= 0 && (size = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0)
        for (char *entry = entries; entry < entries + size;
             entry += blob_number((uint8_t *)entry + LENGTH_OFFSET, 2))
            if (!is_dots(entry + NAME_OFFSET))
                visit(entry + NAME_OFFSET, (uint8_t)entry[TYPE_OFFSET], context);
    int error = errno;
    close(directory);
    errno = error;
    return size == 0;
}

#else

bool files_list_at(int parent, const char *path, struct stat *status,
                   void (*visit)(const char *name, unsigned type, void *context), void *context)
{
    int directory = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    DIR *stream = status && fstat(directory, status) < 0 ? NULL : fdopendir(directory);
    if (!stream) {
        close(directory);
        return false;
    }
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (!is_dots(entry->d_name))
            visit(entry->d_name, entry->d_type, context);
    int error = errno;
    closedir(stream);
    return !(errno = error);
}

#endif

struct name_visitor {
    void (*visit)(const char *name, void *context);
    void *context;
};

static void visit_name(const char *name, unsigned type, void *context)
{
    const struct name_visitor *visitor = context;
    (void)type;
    visitor->visit(name, visitor->context);
}

bool files_list(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    return files_list_at(AT_FDCWD, path, NULL, visit_name, &(struct name_visitor){visit, context});
}

bool files_contain(const char *path, const char *text)
{
    char bytes[4 * BLOB_PATH_SIZE];
    size_t held = 0, size = strlen(text);
    bool found = false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    for (ssize_t got; !found && (got = read(file, bytes + held, sizeof bytes - held)) > 0;) {
        held += (size_t)got;
        found = memmem(bytes, held, text, size) != NULL;
        /* The text may lie across two reads. */
        size_t kept = held < size ? held : size;
        memmove(bytes, bytes + held - kept, kept);
        held = kept;
    }
    close(file);
    return found;
}

bool files_has_word(const char *text, const char *word)
{
    for (size_t size; *text; text += size + (text[size] != '\0'))
        if ((size = strcspn(text, " \n")) == strlen(word) && !strncmp(text, word, size))
            return true;
    return false;
}

bool files_is_absence(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EACCES || error == EPERM ||
           error == ELOOP || error == ENAMETOOLONG;
}
