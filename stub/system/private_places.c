#include "stub/system/private_places.h"

#include "stub/blob/format.h"
#include "stub/blob/sha256.h"
#include "stub/system/files.h"

#include <string.h>
#include <unistd.h>

const char *const private_fresh_directories[] = {"/tmp", "/var/tmp", "/run", "/dev/shm", NULL};

void kept_home_name(const char *agent, const char *workspace, char name[KEPT_HOME_NAME_SIZE])
{
    enum { DIGITS = 16 };
    char hex[SHA256_HEX_SIZE], plain[KEPT_HOME_NAME_SIZE - DIGITS - 1];
    sha256_hex(workspace, strlen(workspace), hex);
    hex[DIGITS] = '\0';
    format(plain, sizeof plain, "%s", agent);
    for (char *at = plain; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-", *at))
            *at = '_';
    format(name, KEPT_HOME_NAME_SIZE, "%s-%s", plain, hex);
}

struct search {
    char own[16], front[16], keeper[16], wanted[KEPT_HOME_NAME_SIZE + 8];
    bool found;
};

static void search_process(const char *process, void *context)
{
    struct search *search = context;
    char path[64];
    if (!search->found && *process >= '1' && *process <= '9' && strcmp(process, search->own) != 0 &&
        strcmp(process, search->front) != 0 && strcmp(process, search->keeper) != 0 &&
        format(path, sizeof path, "/proc/%s/mountinfo", process))
        search->found = files_contain(path, search->wanted);
}

bool kept_home_is_in_use(const char *name, int front)
{
    struct search search = {0};
    format(search.own, sizeof search.own, "%u", (unsigned)getpid());
    if (front) {
        format(search.front, sizeof search.front, "%u", (unsigned)front);
        format(search.keeper, sizeof search.keeper, "%u", (unsigned)getppid());
    }
    format(search.wanted, sizeof search.wanted, "/%s/home", name);
    return !files_list("/proc", search_process, &search) || search.found;
}
