#include "compiler/audit/diff.h"

#include "compiler/audit/audit.h"
#include "compiler/audit/describe.h"
#include "compiler/audit/dump.h"
#include "compiler/host/write.h"
#include "stub/status.h"

struct difference diff_blobs(struct arena *arena, const struct decoded *old,
                             const struct decoded *new)
{
    return (struct difference){compare_gains(arena, old, new, false),
                               compare_gains(arena, new, old, true)};
}

static const char *verdict(const struct difference *difference)
{
    return difference->gained.count ? "wider" : difference->lost.count ? "narrower" : "same";
}

static void add_gains(struct buffer *text, char sign, const gain_list *gains)
{
    LIST_EACH (gain, gains)
        buffer_add_line(text, "%c %-11s %s%s%s", sign, gain->topic, gain->text,
                        gain->origin ? "  # " : "",
                        gain->origin ? origin_text(text->arena, gain->origin) : "");
}

void diff_text(struct buffer *text, const struct difference *difference)
{
    add_gains(text, '+', &difference->gained);
    add_gains(text, '-', &difference->lost);
    buffer_add_line(text, "%s: %zu gained, %zu lost", verdict(difference), difference->gained.count,
                    difference->lost.count);
}

static json_t *gains_json(struct arena *arena, const gain_list *gains)
{
    json_t *array = json_array();
    LIST_EACH (gain, gains)
        json_array_append_new(array, json_pack("{s:s, s:o, s:o}", "topic", gain->topic, "text",
                                               json_text(arena, gain->text), "origin",
                                               dump_origin(arena, gain->origin)));
    return array;
}

int audit_diff(struct host *host, struct request *request)
{
    struct decoded old, new;
    struct buffer text = {.arena = host->arena};
    if (request->positionals.count != 2)
        request_misused(host->report, request);
    if (host->report->status || !audit_load(host, request->positionals.items[0], &old) ||
        !audit_load(host, request->positionals.items[1], &new))
        return 0;
    struct difference difference = diff_blobs(host->arena, &old, &new);
    if (request_has(request, SETTING_JSON)) {
        json_print(host, json_pack("{s:s, s:b, s:o, s:o}", "verdict", verdict(&difference), "wider",
                                   difference.gained.count > 0, "gained",
                                   gains_json(host->arena, &difference.gained), "lost",
                                   gains_json(host->arena, &difference.lost)));
    } else {
        diff_text(&text, &difference);
        write_output(host, &text);
    }
    return difference.gained.count && !host->report->status ? STATUS_FINDING : 0;
}
