#include "compiler/audit/dump.h"

#include "compiler/audit/audit.h"
#include "compiler/audit/calls.h"
#include "compiler/audit/describe.h"
#include "compiler/audit/openings.h"
#include "compiler/audit/seatbelt.h"
#include "compiler/host/write.h"

static void add_items(struct buffer *text, const char *heading, const item_list *items)
{
    if (items->count)
        buffer_add_line(text, "%s:", heading);
    LIST_EACH (item, items) {
        text_list profiles = {0};
        LIST_EACH (origin, &item->origins)
            LIST_PUSH(text->arena, &profiles, origin->profile);
        text_list_sort(&profiles);
        const char *line = describe_item(text->arena, item);
        if (profiles.count)
            buffer_add_line(text, "  %-56s # %s", line, text_join(text->arena, &profiles, ", "));
        else
            buffer_add_line(text, "  %s", line);
    }
}

static void add_lines(struct buffer *text, const char *heading, text_list lines)
{
    if (lines.count)
        buffer_add_line(text, "%s:", heading);
    LIST_EACH (line, &lines)
        buffer_add_line(text, "  %s", *line);
}

static text_list refusal_lines(struct arena *arena, const struct decoded *decoded,
                               const struct item *filter)
{
    text_list lines = {0};
    refusal_list refusals = calls_refusals(arena, decoded->blob.target, &filter->record);
    LIST_EACH (refusal, &refusals)
        LIST_PUSH(arena, &lines,
                  text_format(arena, "%s: %s%s%s", refusal->call, refusal->action,
                              refusal->when ? " if " : "", refusal->when ? refusal->when : ""));
    return lines;
}

static text_list select_lines(struct arena *arena, const text_list *lines, const text_list *other,
                              bool shared)
{
    text_list chosen = {0};
    LIST_EACH (line, lines)
        if (text_list_has(other, *line) == shared)
            LIST_PUSH(arena, &chosen, *line);
    return chosen;
}

static void add_refusals(struct buffer *text, const struct decoded *decoded)
{
    const item_list *filters = &decoded->sections[BLOB_FILTERS];
    text_list *lines = arena_allocate(text->arena, filters->count, sizeof *lines), common = {0};
    for (size_t i = 0; i < filters->count; i++) {
        lines[i] = refusal_lines(text->arena, decoded, &filters->items[i]);
        common = i ? select_lines(text->arena, &common, &lines[i], true) : lines[i];
    }
    if (filters->count && !common.count)
        buffer_add_line(text, "system calls refused: none on every kernel");
    add_lines(text, "system calls refused", common);
    for (size_t i = 0; i < filters->count; i++)
        add_lines(text,
                  text_concat(text->arena, "also refused with ",
                              calls_range(text->arena, decoded, &filters->items[i])),
                  select_lines(text->arena, &lines[i], &common, false));
}

static void add_command(struct buffer *text, const struct decoded *decoded)
{
    text_list words = decoded_command(text->arena, decoded);
    buffer_add_line(text, "command: %s",
                    words.count ? text_shell_line(text->arena, &words) : "given at launch");
    LIST_EACH (item, &decoded->sections[BLOB_COMMAND])
        if (item->record.kind == BLOB_PROGRAM)
            buffer_add_line(text, "program: %s", describe_item(text->arena, item));
}

void dump_text(struct buffer *text, const struct decoded *decoded)
{
    const struct blob *blob = &decoded->blob;
    buffer_add_line(text, "format: %d", BLOB_VERSION);
    buffer_add_line(text, "target: %s", blob_target_name(blob->target));
    buffer_add_line(text, "workspace: %s", describe_workspace(text->arena, decoded));
    add_command(text, decoded);
    buffer_add_line(text, "network: %s", describe_network(blob));
    buffer_add_line(text, "unix sockets: %s", describe_unix_sockets(blob));
    add_items(text, "paths", &decoded->sections[BLOB_RULES]);
    add_items(text, "holes in those", &decoded->sections[BLOB_HOLES]);
    add_items(text, "private view, in order", &decoded->sections[BLOB_VIEW]);
    add_items(text, "ports", &decoded->sections[BLOB_PORTS]);
    add_items(text, "hosts, through the proxy", &decoded->sections[BLOB_HOSTS]);
    add_items(text, "sockets", &decoded->sections[BLOB_SOCKETS]);
    add_items(text, "deferred to bullec link", &decoded->sections[BLOB_DEFERRED]);
    add_items(text, "environment (the first match decides)", &decoded->sections[BLOB_ENVIRONMENT]);
    add_items(text, "limits", &decoded->sections[BLOB_LIMITS]);
    add_items(text, "the rest of the Seatbelt profile", &decoded->sections[BLOB_SEATBELT]);
    add_refusals(text, decoded);
    add_lines(text, "needs", describe_needs(text->arena, decoded));
    add_lines(text, "open on older kernels", openings_at(text->arena, blob, 1));
    add_lines(text, "open on every kernel", openings_always(text->arena, blob));
}

static void dump_filters(struct buffer *text, const struct decoded *decoded)
{
    LIST_EACH (filter, &decoded->sections[BLOB_FILTERS]) {
        buffer_add_line(text, "filter for %s:", calls_range(text->arena, decoded, filter));
        calls_disassemble(text, decoded->blob.target, &filter->record);
        add_lines(text, "it refuses", refusal_lines(text->arena, decoded, filter));
    }
}

static void dump_profile(struct buffer *text, const struct decoded *decoded)
{
    text_list lines = text_split(text->arena, seatbelt_text(text->arena, &decoded->blob), '\n');
    lines.count -= !*lines.items[lines.count - 1];
    LIST_EACH (line, &lines)
        buffer_add_line(text, "%s", *line);
}

int audit_dump(struct host *host, struct request *request)
{
    struct decoded decoded;
    struct buffer text = {.arena = host->arena};
    if (request->positionals.count != 1 || request_has(request, SETTING_JSON) +
                                                   request_has(request, SETTING_BPF) +
                                                   request_has(request, SETTING_SBPL) >
                                               1) {
        request_misused(host->report, request);
    } else if (!audit_load(host, request->positionals.items[0], &decoded)) {
        return 0;
    } else if (request_has(request,
                           decoded.blob.target == BLOB_MACOS ? SETTING_BPF : SETTING_SBPL)) {
        report_error(host->report, NOWHERE, "%s is for %s, so it has no such part", decoded.name,
                     blob_target_name(decoded.blob.target));
    } else if (request_has(request, SETTING_JSON)) {
        json_print(host, dump_json(host->arena, &decoded));
    } else {
        (request_has(request, SETTING_BPF)    ? dump_filters
         : request_has(request, SETTING_SBPL) ? dump_profile
                                              : dump_text)(&text, &decoded);
        write_output(host, &text);
    }
    return 0;
}
