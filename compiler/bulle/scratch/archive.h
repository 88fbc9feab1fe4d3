/* The archive holds versions of files, byte for byte, one after another. It is out of the command's
 * reach and owes nothing to git, so no filter, setting or damaged object can alter what a pull
 * compares with. No byte in it is ever changed. It ends with the list of the base's files (base.h).
 */
#pragma once

#include "compiler/bulle/scratch/files.h"
#include "compiler/bulle/scratch/scratch.h"

/* The letters are stored. */
enum version_kind {
    VERSION_ABSENT = '-',
    VERSION_FILE = 'f',
    VERSION_LINK = 'l',
    VERSION_DIRECTORY = 'd',
    VERSION_SPECIAL = 's',
};

/* What was at a path at one time. */
struct version {
    enum version_kind kind;
    unsigned mode;         /* the nine permission bits of a file or a directory */
    uint64_t offset, size; /* of a file's bytes, or a link's target */
};

#define ABSENT_VERSION ((struct version){.kind = VERSION_ABSENT})

struct change {
    const char *path;
    struct version before, after;
};

typedef LIST(struct change) change_list;

enum comparison { COMPARISON_FAILED, COMPARISON_DIFFERENT, COMPARISON_SAME };

/* Its kind, mode and size, but no place in the archive. */
struct version version_of(const struct stat *status);
void version_format(struct buffer *text, struct version version);
/* These read what was formatted, and move `text` past it and a space. */
struct version version_parse(const char **text);
uint64_t version_parse_number(const char **text, int radix);
/* Whether a stored path names something below the top of a tree. A damaged one may not. */
bool change_path_is_sound(struct arena *arena, const char *path);
/* So that a directory comes before all that is in it. */
void change_list_sort(change_list *changes);

/* These two report their errors. The rest leave them in errno. */
bool archive_open(struct scratch *scratch);
/* Cuts off what follows the base, which only a journal that is under way can need. */
void archive_trim(struct scratch *scratch);

/* Stores what is at a name, of which `status` is the lstat. */
bool archive_add(struct scratch *scratch, int directory, const char *name,
                 const struct stat *status, struct version *version);
bool archive_add_bytes(struct scratch *scratch, const void *bytes, size_t size,
                       struct version *version);
/* With a NUL after it; or NULL. */
char *archive_read(struct scratch *scratch, struct version version);
/* Writes its bytes into an open file. */
bool archive_copy_out(struct scratch *scratch, struct version version, struct file_range to);
/* Makes a new file or link. */
bool archive_extract(struct scratch *scratch, struct version version, int directory,
                     const char *name);
/* Whether what is at a name has this kind, mode and content. */
enum comparison archive_compare(struct scratch *scratch, struct version version, int directory,
                                const char *name);
/* Whether two versions have the same kind and content, whatever their modes. */
enum comparison archive_compare_content(struct scratch *scratch, struct version one,
                                        struct version other);
