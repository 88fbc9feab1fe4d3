/* A difference as a pull request's comment. Text from a blob appears only as code, where no markup,
 * link or mention works. It never starts a line, where backticks would open or close a block. */
#include "compiler/audit/diff.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MOST_UNFOLDED = 5, MOST_BYTES = 60000, LONGEST_SPAN = 1000 };

struct group {
    const char *cause;
    bool is_folded;
    LIST(const struct gain *) gains;
};

typedef LIST(struct group *) group_list;

static const char *printable(struct arena *arena, const char *text)
{
    return text_escape(arena, strlen(text) > LONGEST_SPAN
                                  ? text_concat(arena, text_copy(arena, text, LONGEST_SPAN), "...")
                                  : text);
}

static const char *code_span(struct arena *arena, const char *text)
{
    size_t longest = 0;
    struct buffer fence = {.arena = arena};
    text = printable(arena, text);
    for (const char *at = text; *at; at++)
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    while (fence.size <= longest)
        buffer_add_char(&fence, '`');
    const char *pad = longest || !*text ? " " : "";
    return text_format(arena, "%s%s%s%s%s", fence.bytes, pad, text, pad, fence.bytes);
}

static const char *cause_of(struct arena *arena, const struct gain *gain)
{
    const struct origin *origin = gain->origin;
    if (gain->lifted)
        return text_concat(arena, "Restrictions that came from ",
                           code_span(arena, gain->lifted->profile));
    if (!origin)
        return text_equal(gain->topic, "syscall") ? "System calls" : "From the policy as a whole";
    /* The line to review is the one that named the built-in profile, and not those inside it. */
    if (text_starts_with(origin->file, "built-in:"))
        return text_concat(arena, "From the built-in profile ", code_span(arena, origin->profile));
    return text_concat(
        arena, "From ",
        code_span(arena, *origin->file && origin->line
                             ? text_format(arena, "%s:%u", origin->file, origin->line)
                             : origin->profile));
}

static group_list group_by_cause(struct arena *arena, const gain_list *gains)
{
    struct table by_cause = {0};
    group_list groups = {0};
    LIST_EACH (gain, gains) {
        const char *cause = cause_of(arena, gain);
        struct group *group = table_value(arena, &by_cause, cause, sizeof *group);
        if (!group->cause)
            LIST_PUSH(arena, &groups, group);
        group->cause = cause;
        LIST_PUSH(arena, &group->gains, gain);
        /* What a line in the repository grants is what the review is for, so it is never folded. */
        group->is_folded = group->gains.count > MOST_UNFOLDED &&
                           (!gain->origin || text_starts_with(gain->origin->file, "built-in:"));
    }
    return groups;
}

/* Returns how many of its gains there was room for. */
static size_t add_group(struct buffer *text, const struct group *group)
{
    size_t shown = 0;
    buffer_format(text, "- %s\n", group->cause);
    if (group->is_folded)
        buffer_format(text, "  <details><summary>%zu changes</summary>\n\n  ```\n",
                      group->gains.count);
    for (; shown < group->gains.count && text->size < MOST_BYTES; shown++) {
        const struct gain *gain = group->gains.items[shown];
        if (group->is_folded)
            buffer_format(text, "  %s: %s\n", gain->topic, printable(text->arena, gain->text));
        else
            buffer_format(text, "  - %s: %s\n", gain->topic, code_span(text->arena, gain->text));
    }
    if (group->is_folded)
        buffer_add_text(text, "  ```\n\n  </details>\n\n");
    return shown;
}

static void add_groups(struct buffer *text, const gain_list *gains)
{
    size_t left = gains->count;
    group_list groups = group_by_cause(text->arena, gains);
    LIST_EACH (group, &groups)
        if (text->size < MOST_BYTES)
            left -= add_group(text, *group);
    if (left)
        buffer_format(text, "- **And %zu more**, which `bullec diff` lists\n", left);
}

void diff_markdown(struct buffer *text, const struct difference *difference)
{
    size_t gained = difference->gained.count, lost = difference->lost.count;
    buffer_format(text, "### The policy is %s: %zu gained, %zu lost\n",
                  gained ? "wider"
                  : lost ? "narrower"
                         : "the same",
                  gained, lost);
    if (gained) {
        buffer_add_char(text, '\n');
        add_groups(text, &difference->gained);
    }
    if (lost) {
        buffer_format(text, "\n<details><summary>%zu lost</summary>\n\n", lost);
        add_groups(text, &difference->lost);
        buffer_add_text(text, "\n</details>\n");
    }
}
