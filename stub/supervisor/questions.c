/* What only this program can answer, since an AppArmor profile belongs to one program's path:
 * whether it gets namespaces, and the profile that lets it. */
#include "stub/supervisor/supervisor.h"
#include "stub/system/apparmor.h"

#include <string.h>
#include <unistd.h>

/* AppArmor denies whatever a profile does not list, and confining is not this one's job. */
static const char all_but_privileges[] =
    "  file rwlkm /{,**},\n"
    "  network, unix, dbus, signal, ptrace, mqueue, io_uring,\n";

static void print(const char *text)
{
    must(write(STDOUT_FILENO, text, strlen(text)) == (ssize_t)strlen(text) ? 0 : -1,
         "write to standard output");
}

static void print_escaped(const char *path)
{
    static const char digits[] = "0123456789abcdef";
    char *escaped = reserve(4 * strlen(path) + 1), *out = escaped;
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        if (apparmor_is_plain(*path))
            *out++ = *path;
        else
            out = mempcpy(out, (char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4);
    }
    print(escaped);
}

/* Under no_new_privs a process cannot leave its profile, but it can gain a second one, and then has
 * only what both allow. The second allows no user namespace, and only the capabilities that root
 * keeps in any sandbox. */
static void print_profile(void)
{
    static const char flags[] = " flags=(attach_disconnected,mediate_deleted) {\n";
    const char *program = launch_sibling("bulle-supervisor");
    char name[BLOB_PATH_SIZE];
    apparmor_profile_name(program, name);
    print("# Lets bulle-supervisor use user namespaces, and not the commands that it starts.\n"
          "# Made by bulle-supervisor --apparmor-profile; see bulle-security(7).\n"
          "abi <abi/4.0>,\n\n");
    print(make_path("profile %s \"", name));
    print_escaped(program);
    print(make_path("\"%s%s", flags, all_but_privileges));
    print("  userns, capability, mount, umount,\n");
    print(make_path("  px /** -> %s//&%s-command,\n}\n\n", name, name));
    print(make_path("profile %s-command%s%s", name, flags, all_but_privileges));
    print("  capability chown dac_override fowner fsetid kill setgid setuid net_bind_service,\n"
          "  audit deny userns,\n"
          "  ix /**,\n}\n");
}

static int try_namespaces(bool mount_proc)
{
    /* They are tried in a child, whose status is lost if our caller ignored this. */
    signal(SIGCHLD, SIG_DFL);
    const char *problem = machine_try_namespaces(mount_proc);
    print(problem ? problem : "");
    return problem ? STATUS_NO_BACK_END : 0;
}

void questions_answer(const char *argument)
{
    if (!strcmp(argument, "--try-namespaces") || !strcmp(argument, "--try-namespaces=proc"))
        _exit(try_namespaces(strchr(argument, '=')));
    if (!strcmp(argument, "--apparmor-profile")) {
        print_profile();
        _exit(0);
    }
}
