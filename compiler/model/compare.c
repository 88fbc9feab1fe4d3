#include "compiler/model/compare.h"

#include "compiler/model/sections.h"

void comparison_gain(struct comparison *comparison, const char *topic, const char *text,
                     const struct origin *origin)
{
    LIST_PUSH(comparison->arena, &comparison->gains, (struct gain){topic, text, origin, NULL});
}

void comparison_gain_item(struct comparison *comparison, const char *topic, const struct item *item,
                          unsigned rights, const char *remark)
{
    comparison_gain(comparison, topic,
                    text_concat(comparison->arena, describe_item(comparison->arena, item), remark),
                    item_origin(item, rights));
}

void comparison_gain_lifted(struct comparison *comparison, const char *topic,
                            const struct item *item, const char *restriction)
{
    const char *words = comparison->base_is_ceiling ? "lacks: "
                        : comparison->backwards     ? "now: "
                                                    : "no longer: ";
    LIST_PUSH(comparison->arena, &comparison->gains,
              (struct gain){topic, text_concat(comparison->arena, words, restriction),
                            .lifted = item_origin(item, 0)});
}

const char *comparison_in_base(const struct comparison *comparison, const char *text)
{
    const char *words = comparison->base_is_ceiling ? "the ceiling has"
                        : comparison->backwards     ? "now"
                                                    : "was";
    return text_format(comparison->arena, " (%s %s)", words, text);
}

bool comparison_has_same_bytes(const struct comparison *comparison, enum blob_section section)
{
    struct blob_span a = comparison->base->blob.sections[section],
                     b = comparison->candidate->blob.sections[section];
    return a.end - a.at == b.end - b.at &&
           (!a.at || memcmp(a.at, b.at, (size_t)(a.end - a.at)) == 0);
}

gain_list compare_sections(struct comparison comparison)
{
    SECTION_EACH (type)
        if (!comparison.cannot_go_on)
            section_compare(type, &comparison);
    return comparison.gains;
}

gain_list compare_gains(struct arena *arena, const struct decoded *base,
                        const struct decoded *candidate, bool backwards)
{
    return compare_sections((struct comparison){arena, base, candidate, .backwards = backwards});
}
