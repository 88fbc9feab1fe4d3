/* Looks at a wanted path, and decides whether to trust what is there.
 *
 * One run must not widen the next. So each finding lists its witnesses: the directory of every link
 * followed, each directory globbed, the script or ELF file that named it. If the policy can write
 * a witness, the finding may add only what is harmless to anyone: the system's libraries, and for a
 * command the system's programs. */
#include "compiler/resolve/resolver.h"

bool finding_is_stored(const struct finding *finding)
{
    return finding->outcome <= OUTCOME_ABSENT;
}

const char *cause_name(enum cause cause)
{
    static const char names[][12] = {"entry",   "workspace",   "devices",
                                     "command", "interpreter", "libraries"};
    return names[cause];
}

static bool findings_is_system_library(const char *real)
{
    static const char *const directories[] = {"/usr/lib",   "/usr/lib64",     "/lib",
                                              "/lib64",     "/usr/local/lib", "/usr/local/lib64",
                                              "/nix/store", "/gnu/store",     NULL};
    return path_within_any(directories, real);
}

static bool is_system_program(const char *real)
{
    static const char *const directories[] = {
        "/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/usr/libexec", NULL};
    return path_within_any(directories, real);
}

/* A copy shares its list with the finding that it was made from, so the list is copied first. */
void findings_add_witness(struct resolver *resolver, struct finding *finding, const char *path)
{
    finding->witnesses.capacity = finding->witnesses.count;
    LIST_PUSH(resolver->arena, &finding->witnesses, path);
}

static bool is_descriptor_link(struct place place)
{
    static const char *const links[] = {"fd", "exe", "cwd", "root", NULL};
    return place.root == BLOB_ROOT_PROCESS && path_within_any(links, place.path);
}

static struct finding without_looking(struct resolver *resolver, struct finding finding)
{
    finding.place.path = path_tidy(resolver->arena, finding.place.path);
    bool escapes = path_within("..", finding.place.path);
    finding.outcome = escapes ? OUTCOME_SKIPPED : OUTCOME_ABSENT;
    finding.remark =
        text_concat(resolver->arena, blob_root_name(finding.place.root), " is not set");
    if (resolver->policy->portable) {
        if (finding.place.root == BLOB_ROOT_SYSTEM)
            finding.place = roots_place(resolver->roots, place_name(resolver->arena, finding.place),
                                        BLOB_ROOT_SYSTEM);
        finding.named =
            finding.place.root == BLOB_ROOT_WORKSPACE
                ? path_join(resolver->arena, resolver->result->workspace, finding.place.path)
                : place_name(resolver->arena, finding.place);
        finding.outcome = is_descriptor_link(finding.place) ? OUTCOME_SKIPPED : OUTCOME_UNCHECKED;
        finding.remark = "inherited descriptors need no grant";
    }
    return finding;
}

struct finding findings_look(struct resolver *resolver, struct finding finding)
{
    if (!resolver->roots->real[finding.place.root] || resolver->policy->portable)
        return without_looking(resolver, finding);
    struct host_walk walk = roots_walk(resolver->host, resolver->roots, finding.place);
    LIST_EACH (link, &walk.links)
        findings_add_witness(resolver, &finding, path_parent(resolver->arena, *link));
    finding.named = !walk.links.count
                        ? walk.real
                        : path_tidy(resolver->arena,
                                    roots_locate(resolver->arena, resolver->roots, finding.place));
    finding.real = walk.real;
    finding.kind = walk.kind;
    finding.place = roots_place(resolver->roots, walk.real, finding.place.root);
    if (is_descriptor_link(finding.place)) {
        finding.outcome = OUTCOME_SKIPPED;
        finding.remark = "inherited descriptors need no grant";
    } else if (!host_exists(walk.kind)) {
        bool made = finding.flags & BLOB_CREATE || roots_made_at_launch(finding.place);
        finding.outcome = made ? OUTCOME_CREATED : OUTCOME_ABSENT;
        finding.remark = walk.kind == HOST_HIDDEN ? "not accessible" : "missing";
    }
    return finding;
}

void findings_add(struct resolver *resolver, struct finding finding)
{
    LIST_PUSH(resolver->arena, &resolver->result->findings, finding);
}

const char *findings_writable_witness(const struct resolver *resolver,
                                      const struct finding *finding)
{
    LIST_EACH (witness, &finding->witnesses)
        if (coverage_at(&resolver->writable, *witness))
            return *witness;
    return NULL;
}

static bool is_harmless(const struct finding *finding)
{
    bool runs = finding->cause == CAUSE_COMMAND || finding->cause == CAUSE_INTERPRETER ||
                finding->is_program;
    return !(finding->flags & (BLOB_WRITE | BLOB_CREATE)) &&
           (findings_is_system_library(finding->real) ||
            (runs && finding->kind == HOST_FILE && is_system_program(finding->real)));
}

static void judge(struct resolver *resolver, struct finding *finding)
{
    if (!finding->real || !finding_is_stored(finding))
        return;
    const char *witness = findings_writable_witness(resolver, finding);
    unsigned rights = finding->flags & BLOB_RIGHTS;
    if (!witness || is_harmless(finding)) {
        coverage_add(resolver->arena, &resolver->result->granted, finding->real, rights);
        return;
    }
    bool covered = (coverage_at(&resolver->result->granted, finding->real) & rights) == rights;
    finding->outcome = covered ? OUTCOME_COVERED : OUTCOME_UNTRUSTED;
    finding->remark = witness;
}

void findings_judge_all(struct resolver *resolver)
{
    /* Every policy for this workspace shares the temporary directory, whatever this one says. */
    if (resolver->roots->real[BLOB_ROOT_TEMP])
        coverage_add(resolver->arena, &resolver->writable, resolver->roots->real[BLOB_ROOT_TEMP],
                     BLOB_WRITE);
    LIST_EACH (finding, &resolver->result->findings)
        if (finding->real && finding->flags & BLOB_WRITE)
            coverage_add(resolver->arena, &resolver->writable, finding->real, BLOB_WRITE);
    for (int doubtful = 0; doubtful <= 1; doubtful++)
        LIST_EACH (finding, &resolver->result->findings)
            if (doubtful == (findings_writable_witness(resolver, finding) != NULL))
                judge(resolver, finding);
}

struct finding findings_grant(struct resolver *resolver, struct finding wanted)
{
    struct finding finding = findings_look(resolver, wanted);
    if (finding.kind != HOST_FILE) {
        finding.outcome = OUTCOME_SKIPPED;
        return finding;
    }
    judge(resolver, &finding);
    findings_add(resolver, finding);
    return finding;
}
