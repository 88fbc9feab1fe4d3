#include "compiler/resolve/resolver.h"

static bool exists_at(struct resolver *resolver, const char *directory, const char *path)
{
    return host_exists(host_walk(resolver->host, directory, path).kind);
}

/* bulle copies the file itself before a run, but bulle-exec does not. */
static void advise_on_claude_state(struct resolver *resolver)
{
    const char *home = resolver->roots->real[BLOB_ROOT_HOME];
    if (!resolver->use->is_stored || !home || !policy_uses_profile(resolver->policy, "claude") ||
        host_variable(resolver->host, "CLAUDE_CONFIG_DIR") ||
        !exists_at(resolver, home, ".claude.json") ||
        exists_at(resolver, home, ".claude/.claude.json"))
        return;
    report_note(
        resolver->report,
        "in the sandbox Claude Code reads ~/.claude/.claude.json; to carry your settings "
        "over, run \"bulle claude\" once, or: mkdir -p ~/.claude && cp ~/.claude.json ~/.claude/");
}

/* The agent can write its own directory, so a link there may be its own work, and cannot be
 * trusted. Without the file it leads to, the user's rules would stop applying in silence. */
static void advise_on_linked_settings(struct resolver *resolver, const char *directory,
                                      const char *const *names)
{
    struct host *host = resolver->host;
    const char *real = host_walk(host, "/", directory).real;
    for (; *names; names++) {
        struct host_walk walk = host_walk(host, real, *names);
        if (!walk.links.count || !host_exists(walk.kind) ||
            coverage_at(&resolver->result->granted, walk.real))
            continue;
        report_warning(resolver->report, NOWHERE,
                       "the agent will not see %s: it is a symlink to %s, in a directory that the "
                       "agent can write",
                       path_join(host->arena, directory, *names), walk.real);
        advice_hint_grant(resolver, "if you made that link, add", walk.real, BLOB_READ);
    }
}

void advice_on_agents(struct resolver *resolver)
{
    static const struct {
        const char *name, *files[8];
    } agents[] = {
        {"claude",
         {"settings.json", "CLAUDE.md", "agents", "commands", "hooks", "rules", "skills"}},
        {"codex", {"config.toml", "AGENTS.md", "hooks.json", "prompts", "rules", "skills"}},
    };
    for (size_t i = 0; i < COUNT_OF(agents); i++) {
        const char *directory = policy_uses_profile(resolver->policy, agents[i].name)
                                    ? policy_agent_directory(resolver->host, agents[i].name)
                                    : NULL;
        if (directory)
            advise_on_linked_settings(resolver, directory, agents[i].files);
    }
    advise_on_claude_state(resolver);
}
