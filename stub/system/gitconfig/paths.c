#include "stub/system/containers/path.h"
#include "stub/system/gitconfig/gitconfig.h"

#include <stdio.h>

/* A static program cannot ask the system's name service. */
static const char *home_in_passwd(struct arena *arena, const char *user)
{
    enum { HOME_FIELD = 5 };
    FILE *passwd = fopen("/etc/passwd", "re");
    if (!passwd)
        return NULL;
    const char *home = NULL;
    char *line = NULL;
    for (size_t room = 0; !home && getline(&line, &room, passwd) > 0;) {
        if (!text_starts_with(line, user) || line[strlen(user)] != ':')
            continue;
        text_list fields = text_split(arena, text_until(arena, line, "\n"), ':');
        home = fields.count > HOME_FIELD ? fields.items[HOME_FIELD] : NULL;
    }
    free(line);
    fclose(passwd);
    return home;
}

/* A user from a directory service is not in that file, but is usually the name of their home. */
static const char *home_of(struct arena *arena, const char *user, const char *own_home)
{
    const char *home = *user ? home_in_passwd(arena, user) : own_home;
    return !home && own_home && text_equal(user, path_name(own_home)) ? own_home : home;
}

const char *gitconfig_expand_path(struct arena *arena, const char *value, const char *own_home)
{
    static const char optional[] = ":(optional)", prefix[] = "%(prefix)/";
    value += text_starts_with(value, optional) ? strlen(optional) : 0;
    if (text_starts_with(value, prefix))
        return path_join(arena, "/usr", value + strlen(prefix));
    if (*value != '~')
        return value;
    const char *user = text_until(arena, value + 1, "/"), *home = home_of(arena, user, own_home);
    return home ? text_concat(arena, home, value + 1 + strlen(user)) : NULL;
}
