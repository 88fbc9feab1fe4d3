#include "compiler/audit/diff.h"

#include "compiler/model/sections.h"

struct difference diff_blobs(struct arena *arena, const struct decoded *old,
                             const struct decoded *new)
{
    return (struct difference){compare_gains(arena, old, new, false),
                               compare_gains(arena, new, old, true)};
}

static const char *overall_change(const struct difference *difference)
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
    buffer_add_line(text, "%s: %zu gained, %zu lost", overall_change(difference),
                    difference->gained.count, difference->lost.count);
}

static json_t *gains_json(struct arena *arena, const gain_list *gains)
{
    json_t *array = json_array();
    LIST_EACH (gain, gains)
        json_array_append_new(array, json_pack("{s:s, s:o, s:o}", "topic", gain->topic, "text",
                                               json_text(arena, gain->text), "origin",
                                               origin_json(arena, gain->origin)));
    return array;
}

json_t *diff_json(struct arena *arena, const struct difference *difference)
{
    return json_pack("{s:i, s:s, s:b, s:o, s:o}", "schema", 1, "verdict",
                     overall_change(difference), "wider", difference->gained.count > 0, "gained",
                     gains_json(arena, &difference->gained), "lost",
                     gains_json(arena, &difference->lost));
}
