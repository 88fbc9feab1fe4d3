/* Finds the command, and follows its chain of interpreters as the kernel and env(1) will. */
#include "compiler/resolve/resolver.h"
#include "stub/blob/names.h"
#include "stub/system/status.h"

enum { SHEBANG_SIZE = 256, RUNNABLE = BLOB_READ | BLOB_EXECUTE };

/* Where execvp looks when there is no PATH. */
static const char usual_path[] = "/bin:/usr/bin";

const char *programs_variable(struct resolver *resolver, const char *name)
{
    const char *inherited = host_variable(resolver->host, name);
    for (size_t i = 0; i < resolver->policy->environment.count; i++) {
        const struct variable_rule *rule = &resolver->policy->environment.items[i];
        if (!names_match(rule->name, name, false))
            continue;
        if (rule->kind == BLOB_ENV_SET)
            return resolver->result->values[i].plain;
        if (inherited)
            return rule->kind == BLOB_ENV_PASS ? inherited : NULL;
    }
    return NULL;
}

/* A relative path is relative to the workspace, where the command starts. */
static struct place place_from(struct resolver *resolver, const char *path,
                               enum blob_root preferred)
{
    return *path == '/' ? roots_place(resolver->roots, path, preferred)
                        : (struct place){BLOB_ROOT_WORKSPACE, path};
}

static bool is_executable(struct resolver *resolver, struct place place)
{
    return resolver->roots->real[place.root] &&
           roots_walk(resolver->host, resolver->roots, place).executable;
}

/* Takes directories off `*search_path` until one has the program. */
static struct place next_on_path(struct resolver *resolver, const char **search_path,
                                 const char *name)
{
    while (*search_path) {
        size_t size = strcspn(*search_path, ":");
        const char *directory = text_copy(resolver->arena, *search_path, size);
        const char *path = path_tidy(resolver->arena, path_join(resolver->arena, directory, name));
        *search_path = (*search_path)[size] ? *search_path + size + 1 : NULL;
        struct place place = place_from(resolver, path, BLOB_ROOT_HOME);
        if (!path_within("..", path) && is_executable(resolver, place))
            return place;
    }
    return (struct place){0};
}

struct place programs_find(struct resolver *resolver, const char *name)
{
    const char *own = programs_variable(resolver, "PATH"),
               *ours = host_variable(resolver->host, "PATH");
    const char *fallback = !ours ? usual_path : own == ours ? NULL : ours;
    struct place place = next_on_path(resolver, &own, name);
    return place.path ? place : next_on_path(resolver, &fallback, name);
}

void programs_make_findable(struct resolver *resolver, struct place program)
{
    program.path = path_parent(resolver->arena, program.path);
    if (program.root != BLOB_ROOT_SYSTEM ||
        (!text_equal(program.path, "usr/bin") && !text_equal(program.path, "bin")))
        LIST_PUSH(resolver->arena, &resolver->result->search_directories, program);
}

struct resolved_path programs_need(struct resolver *resolver, const struct resolved_path *parent,
                                   const char *path, enum cause cause, unsigned rights)
{
    struct resolved_path need = {
        place_from(resolver, path, parent->place.root), .origin = parent->origin,
        .witnesses = parent->witnesses,
        .flags = rights | (parent->flags & BLOB_SKIP_LINK ? BLOB_SKIP_MISSING | BLOB_SKIP_LINK : 0),
        .cause = cause};
    trust_add_witness(resolver, &need, parent->real);
    return need;
}

static bool grant_interpreter(struct resolver *resolver, struct resolved_path wanted,
                              bool libraries)
{
    if (!is_executable(resolver, wanted.place))
        return false;
    struct resolved_path interpreter = resolver_grant_interpreter(resolver, wanted);
    if (interpreter.outcome == OUTCOME_UNTRUSTED || interpreter.outcome == OUTCOME_SKIPPED)
        return false;
    programs_grant_needs(resolver, &interpreter, libraries);
    return true;
}

/* The program that `env ARGUMENT` will run, or NULL. */
static const char *program_after_env(struct arena *arena, const char *argument)
{
    bool skip = false;
    for (size_t size; *(argument += strspn(argument, " \t")); argument += size) {
        size = strcspn(argument, " \t");
        const char *word = text_copy(arena, argument, size),
                   *split = *word == '-' && word[1] != '-' ? strchr(word, 'S') : NULL;
        if (text_starts_with(word, "--split-string="))
            size = strlen("--split-string=");
        else if (split && strspn(word + 1, "iv0") == (size_t)(split - word - 1))
            size = (size_t)(split - word) + 1;
        else if (!skip && *word != '-' && !strchr(word, '='))
            return word;
        skip = text_equal(word, "-u") || text_equal(word, "-C") || text_equal(word, "--unset") ||
               text_equal(word, "--chdir");
    }
    return NULL;
}

/* execvp passes over a program that it may not run, so the first that can be trusted will do. */
static bool grant_from_path(struct resolver *resolver, struct resolved_path wanted,
                            const char *search_path, const char *name, bool libraries)
{
    const char *inherited = host_variable(resolver->host, "PATH");
    bool outside = search_path == inherited && search_path != programs_variable(resolver, "PATH");
    size_t before = resolver->result->paths.count;
    while ((wanted.place = next_on_path(resolver, &search_path, name)).path) {
        resolver->result->paths.count = before;
        if (!grant_interpreter(resolver, wanted, libraries))
            continue;
        if (outside)
            programs_make_findable(resolver, wanted.place);
        return true;
    }
    return false;
}

static void grant_through_env(struct resolver *resolver, const struct resolved_path *script,
                              const char *argument, bool libraries)
{
    const char *name = program_after_env(resolver->arena, argument),
               *own = programs_variable(resolver, "PATH");
    const char *inherited = host_variable(resolver->host, "PATH");
    if (!name)
        return;
    struct resolved_path wanted =
        programs_need(resolver, script, name, CAUSE_INTERPRETER, RUNNABLE);
    if (strchr(name, '/'))
        grant_interpreter(resolver, wanted, libraries);
    else if (!grant_from_path(resolver, wanted, own ? own : usual_path, name, libraries) &&
             own != inherited)
        grant_from_path(resolver, wanted, inherited, name, libraries);
}

static void grant_shebang(struct resolver *resolver, const struct resolved_path *script,
                          const char *line, bool libraries)
{
    line = text_until(resolver->arena, line, "\n");
    line += strspn(line, " \t");
    const char *path = text_until(resolver->arena, line, " \t");
    if (*path &&
        grant_interpreter(resolver,
                          programs_need(resolver, script, path, CAUSE_INTERPRETER, RUNNABLE),
                          libraries) &&
        text_equal(path_name(path), "env"))
        grant_through_env(resolver, script, line + strlen(path), libraries);
}

/* For one processor, or for several. */
static bool is_mach_o(const char *start)
{
    return text_starts_with(start, "\xCF\xFA\xED\xFE") ||
           text_starts_with(start, "\xCA\xFE\xBA\xBE");
}

bool programs_is_users_data(struct resolver *resolver, const char *real)
{
    if (path_within("/usr", real))
        return false;
    const char *start = host_read_start(resolver->host, real, sizeof "\177ELF");
    return !text_starts_with(start, "#!") && !text_starts_with(start, "\177ELF") &&
           !is_mach_o(start) && host_user_can_replace(resolver->host, real);
}

/* A Mac's /bin/sh only starts /bin/bash. */
static void grant_mach_o_needs(struct resolver *resolver, const struct resolved_path *program)
{
    if (text_equal(path_name(program->real), "sh"))
        grant_shebang(resolver, program, "/bin/bash", false);
}

void programs_grant_needs(struct resolver *resolver, const struct resolved_path *program,
                          bool libraries)
{
    if (program->kind != HOST_FILE ||
        !table_add(resolver->arena, &resolver->programs, program->real))
        return;
    if (libraries && libraries_grant(resolver, program))
        return;
    const char *start = host_read_start(resolver->host, program->real, SHEBANG_SIZE);
    if (text_starts_with(start, "#!"))
        grant_shebang(resolver, program, start + 2, libraries);
    else if (resolver->policy->target == BLOB_MACOS && is_mach_o(start))
        grant_mach_o_needs(resolver, program);
    else if (!text_starts_with(start, "\177ELF"))
        grant_shebang(resolver, program, "/bin/sh", libraries);
}

static struct place find_in_grants(struct resolver *resolver, const char *name)
{
    LIST_EACH (resolved, &resolver->result->paths) {
        if (!resolved_path_is_stored(resolved) || resolved->kind != HOST_DIRECTORY ||
            (resolved->flags & BLOB_RIGHTS) != RUNNABLE || resolved->cause != CAUSE_ENTRY)
            continue;
        struct place place = {resolved->place.root,
                              path_join(resolver->arena, resolved->place.path, name)};
        if (is_executable(resolver, place))
            return place;
    }
    return (struct place){0};
}

/* bulle cannot run without the programs beside it, so inside a sandbox it needs those too. */
static void grant_own_siblings(struct resolver *resolver, const struct resolved_path *command)
{
    static const char *const siblings[] = {"bulle-exec", "bulle-supervisor", "bulle-proxy"};
    if (!text_equal(path_name(command->real), "bulle") &&
        !text_equal(path_name(command->real), siblings[0]))
        return;
    for (size_t i = 0; i < COUNT_OF(siblings); i++) {
        struct resolved_path sibling = *command;
        sibling.place.path = path_join(
            resolver->arena, path_parent(resolver->arena, command->place.path), siblings[i]);
        resolver_grant_file(resolver, sibling);
    }
}

static bool refuse_missing(struct resolver *resolver, const char *name)
{
    if (resolver->use->command_is_optional)
        return true;
    if (resolver->use->is_only_examined ||
        (resolver->use->is_stored && !resolver->policy->explicit_command)) {
        report_note(resolver->report, "\"%s\" is not installed here, so nothing is granted for it",
                    name);
        return true;
    }
    report_failure(resolver->report, STATUS_NOT_FOUND, NOWHERE,
                   "command not found before sandbox setup: \"%s\"", name);
    if (*name == '-')
        return report_hint(
            resolver->report,
            "words that start with - are added to default_app, and this policy has none");
    if (strcspn(name, "=") < strcspn(name, "/ "))
        return report_hint(resolver->report, "to set a variable, put --env NAME=VALUE before --");
    if (strchr(name, ' ') && !memchr(name, '/', strcspn(name, " ")))
        return report_hint(resolver->report,
                           "give each word as its own argument, or use a shell: -- sh -c '...'");
    if (*name == '/')
        return false;
    return strchr(name, '/')
               ? report_hint(resolver->report, "a relative path starts at the workspace")
               : report_hint(resolver->report, "it is not on PATH or in a --rox directory; install "
                                               "it, or give its path after --");
}

bool programs_grant_command(struct resolver *resolver)
{
    const struct policy *policy = resolver->policy;
    if (!policy->command.count)
        return true;
    const char *name = policy->command.items[0];
    struct resolved_path wanted = {.flags = RUNNABLE, .cause = CAUSE_COMMAND};
    if (strchr(name, '/')) {
        wanted.place = place_from(resolver, name, BLOB_ROOT_SYSTEM);
    } else if (*name) {
        wanted.place = programs_find(resolver, name);
        wanted.place = resolver->result->program =
            wanted.place.path ? wanted.place : find_in_grants(resolver, name);
    }
    if (!wanted.place.path)
        return refuse_missing(resolver, name);
    struct resolved_path command = resolver_look_up(resolver, wanted);
    if (command.kind == HOST_MISSING)
        return refuse_missing(resolver, name);
    bool libraries = policy->explicit_command || policy_is_on(policy, SETTING_ADD_LIBS);
    bool executable = policy->explicit_command || policy_is_on(policy, SETTING_ADD_EXEC);
    if (executable)
        command = resolver_grant_file(resolver, wanted);
    if ((executable || libraries) && command.outcome != OUTCOME_UNTRUSTED &&
        command.kind == HOST_FILE) {
        programs_grant_needs(resolver, &command, libraries);
        grant_own_siblings(resolver, &command);
    }
    return true;
}
