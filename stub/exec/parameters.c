/* Turns the paths that a launch gives into ordinary rules, below the roots of their bounds. All
 * that follows then treats them like any grant, and so opens them without following a link. */
#include "stub/blob/names.h"
#include "stub/blob/places.h"
#include "stub/exec/launch.h"

#include <string.h>

static uint8_t *add_rule(uint8_t *out, const struct blob_record *rule)
{
    uint64_t header[] = {(uint64_t)rule->root << 8 | (uint64_t)rule->flags << 16 |
                             (uint64_t)rule->size << 32,
                         rule->value};
    memcpy(out, header, sizeof header);
    memcpy(out + sizeof header, rule->data, rule->size + 1);
    return out + sizeof header + rule->size + 1;
}

static struct blob_record find_bound(const struct blob *blob, const char *given)
{
    BLOB_EACH (rule, blob, BLOB_RULES)
        if (rule.value && names_equal(blob_parameter_name(blob, &rule), given))
            return rule;
    die(STATUS_USAGE, "--with %s: the policy has no such parameter; \"bullec dump\" lists them",
        given);
}

static uint8_t *add_given(struct launch *launch, uint8_t *out, const char *given)
{
    char path[BLOB_PATH_SIZE];
    struct blob_record rule = find_bound(&launch->blob, given);
    const char *bound = launch_path(launch, &rule);
    if (!places_clean(strchr(given, '=') + 1, path))
        die(STATUS_POLICY, "--with %s: a path cannot hold \"..\", or be that long", given);
    if (!bound || !places_below(bound, path))
        die(STATUS_POLICY, "--with %s: that is outside the parameter's bound, %s", given,
            bound ? bound : blob_root_name(rule.root));
    rule.data = places_below(launch->roots[rule.root].path, path);
    rule.size = strlen(rule.data);
    rule.flags &= BLOB_RIGHTS;
    return add_rule(out, &rule);
}

void launch_fill_parameters(struct launch *launch)
{
    struct blob *blob = &launch->blob;
    size_t room = blob->size, count = launch->given_count;
    if (launch->has_filled_parameters || (!count && !blob->counts[BLOB_PARAMETERS]))
        return;
    for (size_t i = 0; i < launch->given_count; i++)
        room += BLOB_RECORD_HEADER_SIZE + strlen(launch->given_paths[i]);
    uint8_t *start = reserve(room), *end = start;
    BLOB_EACH (rule, blob, BLOB_RULES) {
        end = rule.value ? end : add_rule(end, &rule);
        count += !rule.value;
    }
    for (size_t i = 0; i < launch->given_count; i++)
        end = add_given(launch, end, launch->given_paths[i]);
    blob->sections[BLOB_RULES] = (struct blob_span){start, end};
    blob->counts[BLOB_RULES] = count;
    launch->has_filled_parameters = true;
}
