/* bulle doctor: what this machine can enforce, what stays open, and how to mend each. */
#include "compiler/bulle/commands.h"
#include "compiler/host/json.h"
#include "compiler/host/namespaces.h"
#include "compiler/host/write.h"
#include "compiler/model/openings.h"
#include "stub/system/abi.h"
#include "stub/system/apparmor.h"
#include "stub/system/kernel.h"
#include "stub/system/status.h"

#include <errno.h>
struct diagnosis {
    const char *key, *title;
    const char *detail;  /* when it is there */
    const char *problem; /* with the remedy, when it is not */
    const char *command; /* that mends it, or NULL */
};

enum {
    LANDLOCK,
    SECCOMP,
    STUB,
    SUPERVISOR,
    PROXY,
    NAMESPACES,
    HOST_LISTS,
    CGROUP,
    TIMEOUT,
    DIAGNOSIS_COUNT
};

static const char *seccomp_problem(void)
{
#if defined(__linux__)
    /* A kernel that has filters gets as far as reading this one's address. */
    if (syscall(SYS_seccomp, KERNEL_SECCOMP_SET_MODE_FILTER, 0, NULL) < 0 && errno == EFAULT)
        return NULL;
#endif
    return "seccomp filters are not available; use a kernel built with CONFIG_SECCOMP_FILTER";
}

static struct diagnosis diagnose_program(struct host *host, const char *key, const char *name)
{
    const char *path = host_sibling(host, name);
    return (struct diagnosis){key, name, path,
                              .problem = path && host_walk(host, "/", path).executable
                                             ? NULL
                                             : "missing; install it beside bulle"};
}

static struct diagnosis diagnose_namespaces(struct host *host)
{
    struct diagnosis found = {"user_namespaces", "user namespaces", "with mounts",
                              .problem = namespaces_problem(host)};
    if (!found.problem || !strstr(found.problem, APPARMOR_RESTRICTION))
        return found;
    const char *program = host_sibling(host, "bulle-supervisor");
    char name[BLOB_PATH_SIZE];
    apparmor_profile_name(program, name);
    found.problem = text_concat(
        host->arena,
        "AppArmor restricts them (" APPARMOR_RESTRICTION "); this command installs bulle's profile",
        host_user_can_replace(host, program)
            ? ", which any program of yours could then use by replacing bulle-supervisor"
            : "");
    found.command = text_format(host->arena,
                                "%s --apparmor-profile | sudo tee /etc/apparmor.d/%s >/dev/null && "
                                "sudo apparmor_parser --replace /etc/apparmor.d/%s",
                                text_shell_quote(host->arena, program), name, name);
    return found;
}

static struct diagnosis diagnose_cgroup(struct arena *arena, const struct delegation *delegation)
{
    text_list lacking = {0};
    for (unsigned limit = BLOB_MEMORY; limit <= BLOB_PROCESSES; limit++)
        if (!(delegation->controllers & 1U << limit))
            LIST_PUSH(arena, &lacking, text_concat(arena, "--", blob_limit_name(limit)));
    return (struct diagnosis){"cgroup", "cgroup delegation",
                              text_concat(arena, "memory, cpu and pids, in ", delegation->parent),
                              .problem = lacking.count
                                             ? text_format(arena, "%s would not be enforced: %s",
                                                           text_join(arena, &lacking, ", "),
                                                           delegation->problem)
                                             : NULL};
}

static unsigned diagnose(struct host *host, struct diagnosis *all)
{
    const char *problem;
    struct delegation delegation;
    unsigned abi = abi_query(&problem);
    machine_find_delegation(MACHINE_CONTROLLERS, &delegation);
    struct tree_plan plan = namespaces_plan_tree(host, abi, *delegation.parent);
    all[LANDLOCK] =
        (struct diagnosis){"landlock", "Landlock", text_format(host->arena, "ABI %u", abi),
                           .problem = abi ? NULL : problem};
    all[SECCOMP] =
        (struct diagnosis){"seccomp", "seccomp", "filters", .problem = seccomp_problem()};
    all[STUB] = diagnose_program(host, "stub", "bulle-exec");
    all[SUPERVISOR] = diagnose_program(host, "supervisor", "bulle-supervisor");
    all[PROXY] = diagnose_program(host, "proxy", "bulle-proxy");
    all[NAMESPACES] = diagnose_namespaces(host);
    struct host_list_plan hosts = namespaces_plan_host_list(all[NAMESPACES].problem, abi, false);
    all[HOST_LISTS] = (struct diagnosis){
        "host_lists", "lists of hosts", hosts.detail,
        .problem =
            all[PROXY].problem ? "needs bulle-proxy; install it beside bulle" : hosts.problem};
    all[CGROUP] = diagnose_cgroup(host->arena, &delegation);
    all[TIMEOUT] = (struct diagnosis){"timeout", "timeouts", machine_holder_name(plan.holder),
                                      .problem = plan.problem};
    for (struct diagnosis *one = all + HOST_LISTS; all[SUPERVISOR].problem && one <= all + TIMEOUT;
         one++)
        one->problem = "needs bulle-supervisor; install it beside bulle";
    return abi;
}

static void print_json(struct host *host, const struct diagnosis *all, unsigned abi, bool usable)
{
    text_list here = openings_at(host->arena, NULL, abi),
              always = openings_always(host->arena, NULL);
    json_t *json =
        json_pack("{s:i, s:b, s:i}", "schema", 1, "usable", usable, "landlock_abi", (int)abi);
    for (const struct diagnosis *one = all; one < all + DIAGNOSIS_COUNT; one++)
        json_object_set_new(json, one->key,
                            json_pack("{s:b, s:o, s:o, s:o}", "available", !one->problem, "detail",
                                      json_text(host->arena, one->problem ? NULL : one->detail),
                                      "problem", json_text(host->arena, one->problem), "command",
                                      json_text(host->arena, one->command)));
    json_object_set_new(json, "open_on_this_kernel", json_texts(host->arena, &here));
    json_object_set_new(json, "open_on_every_kernel", json_texts(host->arena, &always));
    json_print(host, json);
}

static void add_openings(struct buffer *text, const char *heading, text_list openings)
{
    buffer_add_line(text, "%s:%s", heading,
                    openings.count ? "" : " nothing that a newer one closes");
    LIST_EACH (opening, &openings)
        buffer_add_line(text, "  %s", *opening);
}

static void print_text(struct host *host, const struct diagnosis *all, unsigned abi)
{
    struct buffer text = {.arena = host->arena};
    for (const struct diagnosis *one = all; one < all + DIAGNOSIS_COUNT; one++) {
        buffer_add_line(&text, "%-18s %-4s %s", one->title, one->problem ? "no" : "yes",
                        one->problem ? one->problem : one->detail);
        if (one->command)
            buffer_add_line(&text, "  %s", one->command);
    }
    if (abi) {
        add_openings(&text, "open on this kernel", openings_at(host->arena, NULL, abi));
        add_openings(&text, "open on every kernel", openings_always(host->arena, NULL));
    }
    write_output(host, &text);
}

int command_doctor(struct host *host, struct command_line *line)
{
    struct diagnosis all[DIAGNOSIS_COUNT];
    if (line->positionals.count) {
        command_line_misused(host->report, line);
        return 0;
    }
    unsigned abi = diagnose(host, all);
    bool usable = !all[LANDLOCK].problem && !all[SECCOMP].problem && !all[STUB].problem;
    if (command_line_has(line, OPTION_JSON))
        print_json(host, all, abi, usable);
    else
        print_text(host, all, abi);
    return usable ? 0 : STATUS_NO_BACK_END;
}
