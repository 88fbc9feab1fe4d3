#include "compiler/emit/seatbelt.h"

#include "grammar/sbpl/sbpl.h"
#include "stub/system/status.h"

const char *const seatbelt_fixed[SEATBELT_FIXED_COUNT] = {
    /* As on Linux, stat is not confined. That also serves the ancestors of every grant. */
    [SEATBELT_METADATA] = "(allow file-read-metadata)",
    [SEATBELT_ROOT] = "(allow file-read* (literal \"/\"))",
    [SEATBELT_DESCRIPTORS] = "(allow file-read* file-write-data (subpath \"/dev/fd\"))",
    [SEATBELT_TERMINAL] =
        "(allow file-read* file-write* file-ioctl (literal (param \"TERMINAL\")))",
    /* ttyname(3) finds a terminal's name by listing the directory. */
    [SEATBELT_DEVICE_NAMES] = "(allow file-read* (literal \"/dev\"))",
    /* The extension is only on terminals that were made inside the sandbox. */
    [SEATBELT_NEW_TERMINALS] = ("(allow file-read* file-write* file-ioctl (require-all (regex "
                                "#\"^/dev/ttys[0-9]+$\") (extension \"com.apple.sandbox.pty\")))"),
    [SEATBELT_OUTBOUND] = "(allow network-outbound (remote ip \"*:*\"))",
    [SEATBELT_INBOUND] = "(allow network-bind network-inbound (local ip \"*:*\"))",
    /* TIOCSTI would type into the user's shell. It is given by number, since a profile that names
     * it does not compile on macOS 14.2. */
    [SEATBELT_NO_TERMINAL_INJECTION] = "(deny file-ioctl (ioctl-command 2147578994))",
    /* F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a read-only descriptor, and
     * denying by default does not cover them. */
    [SEATBELT_NO_WRITING_FCNTLS] = "(deny system-fcntl (fcntl-command 80 110))",
};

/* Denying by default does not cover process-info* or nvram*. Another process's environment can be
 * read if either process-info* or kern.procargs is allowed, so both are denied by name. */
static const char closing[] = "(deny sysctl-read (sysctl-name-prefix \"kern.procargs\"))\n";
static const char opening[] = "(version 1)\n"
                              "(deny default)\n"
                              "(deny nvram*)\n"
                              "(deny process-info*)\n"
                              "(allow process-fork)\n"
                              "(allow signal (target self) (target same-sandbox))\n"
                              "(allow process-info* (target self) (target same-sandbox))\n"
                              "(allow ipc-posix-sem)\n"
                              "(allow sysctl-read)\n"
                              "(allow " SEATBELT_LIBRARIES "\n"
                              "    (subpath \"/System/Cryptexes\")\n"
                              "    (subpath \"/System/Library/Frameworks\")\n"
                              "    (subpath \"/System/Library/PrivateFrameworks\")\n"
                              "    (subpath \"/System/Volumes/Preboot/Cryptexes\")\n"
                              "    (subpath \"/usr/lib\"))\n";

const char *seatbelt_operations(struct arena *arena, unsigned rights, bool sockets)
{
    return text_format(
        arena, "file-read*%s%s%s", rights & BLOB_WRITE ? " file-write* file-ioctl" : "",
        rights & BLOB_EXECUTE ? " file-map-executable process-exec*" : "",
        rights & BLOB_WRITE && sockets ? " network-bind network-inbound network-outbound" : "");
}

const char *seatbelt_other_spelling(struct arena *arena, const char *path)
{
    static const char *const linked[] = {"/etc", "/tmp", "/var", NULL};
    if (path_within("/private", path) && path_within_any(linked, path + strlen("/private")))
        return path + strlen("/private");
    return path_within_any(linked, path) ? text_concat(arena, "/private", path) : NULL;
}

static bool refuse(struct report *report, const struct setting *setting, const char *name)
{
    return report_error(report, setting->where, "%s cannot be enforced on macOS",
                        name ? name : setting->name);
}

bool seatbelt_check(struct report *report, const struct policy *policy)
{
    if (policy->view.count)
        return report_error(report, NOWHERE, "a private view cannot be enforced on macOS");
    if (policy->private_view.level)
        return refuse(report, policy->private_view.origin, "a private view");
    if (policy->parameters.count)
        return refuse(report, policy->parameters.items[0].origin, NULL);
    if (policy_is_on(policy, SETTING_FRESH_TEMP))
        return refuse(report, policy->last[SETTING_FRESH_TEMP], NULL);
    bool valid = !policy->loopback.allowed || refuse(report, policy->loopback.origin, "loopback");
    for (enum setting_key key = 0; key < SETTING_KEY_COUNT; key++)
        if (policy->last[key] && setting_has_trait(key, TRAIT_NARROWS_NETWORK))
            valid = refuse(report, policy->last[key], NULL);
    if (!policy->limits[BLOB_TIMEOUT] || policy->request->use.is_only_examined)
        return valid;
    refuse(report, policy->last[SETTING_TIMEOUT], NULL);
    return report_hint(report, "macOS has no way to end a whole process tree; set the timeout to "
                               "0, or put it under [linux]");
}

struct part {
    struct emitter *emitter;
    struct buffer text;
    bool valid;
    const struct setting *origin;
};

static struct part start_part(struct emitter *emitter)
{
    return (struct part){emitter, {.arena = emitter->arena}, true, NULL};
}

static bool finish_part(const struct part *part)
{
    struct writer *writer = &part->emitter->writer;
    struct blob_record record = {.data = buffer_text(&part->text)};
    if (part->origin)
        emit_record(part->emitter, BLOB_SEATBELT, record, origin_of(part->origin, NULL));
    else
        writer_add(writer, BLOB_SEATBELT, record);
    return part->valid && (writer->sections[BLOB_SEATBELT].size <= SEATBELT_LARGEST ||
                           report_failure(part->emitter->report, STATUS_POLICY, NOWHERE,
                                          "the profile is too large for Seatbelt, which takes "
                                          "about 64 KB; grant directories, not their files"));
}

static void add_string(struct part *part, const char *string)
{
    uint32_t c = 0;
    for (size_t at = 0, size, total = strlen(string); at < total && part->valid; at += size)
        if (!(size = text_decode_utf8(string + at, total - at, &c)) || c < ' ' || c == 0x7F)
            part->valid = report_failure(part->emitter->report, STATUS_POLICY, NOWHERE,
                                         "a Seatbelt profile cannot carry \"%s\": it has a control "
                                         "character, or is not UTF-8",
                                         string);
    sbpl_write_string(&part->text, string);
}

/* A root is a parameter, so nothing of the launch is ever pasted into the text. */
static void add_filter(struct part *part, const char *filter, struct place place)
{
    struct arena *arena = part->emitter->arena;
    const char *path = text_concat(arena, "/", place.path),
               *other = place.root ? NULL : seatbelt_other_spelling(arena, path);
    buffer_format(&part->text, "\n    (%s ", filter);
    if (place.root)
        buffer_format(&part->text,
                      *place.path ? "(string-append (param \"%s\") " : "(param \"%s\")",
                      blob_root_name(place.root) + 1);
    if (!place.root || *place.path)
        add_string(part, path);
    buffer_add_text(&part->text, place.root && *place.path ? "))" : ")");
    if (other) {
        buffer_format(&part->text, " (%s ", filter);
        add_string(part, other);
        buffer_add_char(&part->text, ')');
    }
}

static void add_fixed(struct part *part, enum seatbelt_fixed which)
{
    buffer_format(&part->text, "%s\n", seatbelt_fixed[which]);
}

static bool grants_device(const struct emitter *emitter, const char *device)
{
    LIST_EACH (resolved, &emitter->resolution->paths)
        if (resolved_path_is_stored(resolved) && resolved->flags & BLOB_WRITE &&
            !resolved->place.root && path_within(resolved->place.path, device))
            return true;
    return false;
}

static bool emit_base(struct emitter *emitter)
{
    const struct policy *policy = emitter->policy;
    struct part part = start_part(emitter);
    bool terminals = grants_device(emitter, "dev/ptmx");
    buffer_add_text(&part.text, opening);
    for (enum seatbelt_fixed which = SEATBELT_METADATA; which <= SEATBELT_TERMINAL; which++)
        add_fixed(&part, which);
    if (terminals || grants_device(emitter, "dev/tty"))
        add_fixed(&part, SEATBELT_DEVICE_NAMES);
    if (terminals)
        add_fixed(&part, SEATBELT_NEW_TERMINALS);
    if (policy->network.allowed) {
        add_fixed(&part, SEATBELT_OUTBOUND);
        add_fixed(&part, SEATBELT_INBOUND);
    }
    buffer_add_text(&part.text, terminals ? "(allow pseudo-tty)\n" : "");
    buffer_add_text(&part.text, policy->network.allowed || policy->unix_sockets.allowed
                                    ? "(allow system-socket)\n"
                                    : "");
    LIST_EACH (service, &policy->mach_services) {
        buffer_add_text(&part.text, "(allow mach-lookup (global-name ");
        add_string(&part, *service);
        buffer_add_text(&part.text, "))\n");
    }
    return finish_part(&part);
}

static bool emit_grants(struct emitter *emitter, bool sockets)
{
    struct part part = start_part(emitter);
    for (size_t list = 0; list < GRANT_LIST_COUNT; list++) {
        struct blob_span rules = writer_span(&emitter->writer, BLOB_RULES);
        size_t before = part.text.size;
        for (struct blob_record rule; blob_next(&rules, &rule);) {
            if ((rule.flags & BLOB_RIGHTS) != setting_rights(grant_lists[list]) ||
                rule.root == BLOB_ROOT_PROCESS)
                continue;
            if (part.text.size == before)
                buffer_format(&part.text, "(allow %s",
                              seatbelt_operations(emitter->arena, rule.flags, sockets));
            add_filter(&part, "subpath", (struct place){rule.root, rule.data});
        }
        buffer_add_text(&part.text, part.text.size == before ? "" : ")\n");
    }
    return finish_part(&part);
}

static bool emit_hole(struct emitter *emitter, const struct hole *hole)
{
    struct part part = start_part(emitter);
    if (hole->flags & BLOB_HOLE_GLOB)
        return refuse(emitter->report, hole->origin, "a glob in protect or hide");
    part.origin = hole->origin;
    buffer_format(&part.text, "(deny %s",
                  hole->kind == BLOB_HIDE ? SEATBELT_HIDE : SEATBELT_PROTECT);
    add_filter(&part, "subpath", hole->place);
    buffer_add_text(&part.text, ")\n");
    return finish_part(&part);
}

/* Seatbelt goes by name, so moving an ancestor aside would lift the denial. Siblings share one
 * statement. */
static void add_pin(struct part *closure, struct place hole)
{
    struct part pin = start_part(closure->emitter);
    struct place above = hole;
    buffer_add_text(&pin.text, "(deny " SEATBELT_PIN);
    while (*above.path) {
        above.path = path_parent(closure->emitter->arena, above.path);
        add_filter(&pin, "literal", above);
    }
    if (above.root)
        add_filter(&pin, "path-ancestors", above);
    buffer_add_text(&pin.text, ")\n");
    if ((hole.root || *hole.path) && !strstr(buffer_text(&closure->text), buffer_text(&pin.text)))
        buffer_add_text(&closure->text, buffer_text(&pin.text));
}

static bool emit_denials(struct emitter *emitter)
{
    struct part closure = start_part(emitter);
    hole_list holes = emit_sorted_holes(emitter->arena, emitter->resolution->holes);
    LIST_EACH (hole, &holes) {
        if (!emit_hole(emitter, hole))
            return false;
        add_pin(&closure, hole->place);
    }
    add_fixed(&closure, SEATBELT_NO_TERMINAL_INJECTION);
    add_fixed(&closure, SEATBELT_NO_WRITING_FCNTLS);
    buffer_add_text(&closure.text, closing);
    return finish_part(&closure);
}

bool seatbelt_emit(struct emitter *emitter, const struct blob *portable)
{
    enum { GRANTS_PART = 1, FEWEST_PARTS = 3 };
    size_t index = 0;
    if (!portable)
        return emit_base(emitter) && emit_grants(emitter, emitter->policy->unix_sockets.allowed) &&
               emit_denials(emitter);
    if (portable->counts[BLOB_SEATBELT] < FEWEST_PARTS)
        return report_failure(emitter->report, STATUS_POLICY, NOWHERE,
                              "the Seatbelt profile is not in the parts that bullec writes");
    BLOB_EACH (part, portable, BLOB_SEATBELT) {
        if (index++ != GRANTS_PART)
            writer_add(&emitter->writer, BLOB_SEATBELT, part);
        else if (!emit_grants(emitter,
                              blob_first(portable, BLOB_NETWORK).flags & BLOB_UNIX_SOCKETS))
            return false;
    }
    return true;
}
