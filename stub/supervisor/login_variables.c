#include "stub/supervisor/login_variables.h"

#include "stub/blob/names.h"
#include "stub/blob/places.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool login_variables_supply(struct launch *launch, const char *name, const char *value)
{
    struct blob_record decider;
    const char *given = places_variable(launch->environment, name);
    /* The environment has a slot for each record, and a plain name's record has not used its own.
     */
    if ((given && *given) || names_decide(&launch->blob, name, &decider) < 0 ||
        decider.kind != BLOB_ENV_PASS || names_is_glob(decider.data))
        return false;
    launch_set_variable(launch, make_path("%s=%s", name, value));
    return true;
}

/* "" if it cannot be read. */
static char *read_accounts(void)
{
    struct stat status;
    int file = open("/etc/passwd", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *text = reserve(size + 1);
    if (size && read(file, text, size) < 0)
        *text = '\0';
    if (file >= 0)
        close(file);
    return text;
}

/* getpwuid would need a heap. A user who is not in the file goes by number, as in ls -l. */
static const char *account_name(void)
{
    const char *number = make_path(":%u:", getuid());
    for (char *rest = read_accounts(), *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, ":"), *after_password = line ? strchr(line, ':') : NULL;
        if (after_password && strncmp(after_password, number, strlen(number)) == 0)
            return name;
    }
    return make_path("%u", getuid());
}

void login_variables_supply_user(struct launch *launch)
{
    const char *name = places_variable(launch->environment, "USER");
    if (!name || !*name)
        name = places_variable(launch->environment, "LOGNAME");
    if (!name || !*name)
        name = account_name();
    login_variables_supply(launch, "USER", name);
    login_variables_supply(launch, "LOGNAME", name);
    login_variables_supply(launch, "SHELL", "/bin/sh");
}
