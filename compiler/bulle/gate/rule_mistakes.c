#include "compiler/bulle/gate/rule_mistakes.h"

/* `previous` is the pattern's item before this word, or NULL if the word names the program. */
static bool is_several_words(const char *word, const struct rules_value *previous)
{
    /* A program's path may hold a blank, and so may an option's value, as after sh -c. */
    bool may_hold_blank = previous ? previous->text && *previous->text == '-'
                                   : strcspn(word, "/") < strcspn(word, " \t");
    return strpbrk(word, " \t") && !may_hold_blank;
}

/* Why a word is unlikely to match what it was written for, or NULL. */
static const char *likely_mistake(const char *word, const struct rules_value *previous)
{
    if (is_several_words(word, previous))
        return "is compared with one word of a command; write each word as an item of its own";
    if (text_is_among(word, TEXTS("|", "||", "&&", "&", ">", ">>", "<")))
        return "is no word of a command; a script is split at its operators, and each part judged";
    if (!previous && strcspn(word, "=") < strcspn(word, "/"))
        return "is taken for a program's name; leave assignments out of a pattern";
    if (strchr(word, '*') && !strpbrk(word, " \t"))
        return "is not a wildcard; a pattern matches whatever follows its last item";
    if (text_starts_with(word, "~/") || *word == '$')
        return "is not expanded; write the path or the value in full";
    return NULL;
}

static bool check_word(struct report *report, const struct rule *rule,
                       const struct rules_value *word, const struct rules_value *previous)
{
    const char *mistake = likely_mistake(word->text, previous);
    bool is_fatal = !previous && rule->decision != RULE_ALLOW && is_several_words(word->text, NULL);
    if (!mistake)
        return true;
    if (is_fatal)
        report_error(report, word->where, "\"%s\" %s", word->text, mistake);
    else
        report_warning(report, word->where, "\"%s\" %s", word->text, mistake);
    report_hint(report, "if it is meant as written, give the rule an example in match = [...]");
    return !is_fatal;
}

bool rule_mistakes_in_pattern(struct report *report, const struct rule *rule)
{
    bool valid = true;
    for (const struct rules_value *item = rule->pattern, *previous = NULL; item;
         previous = item, item = item->next) {
        valid &= !item->text || check_word(report, rule, item, previous);
        for (const struct rules_value *choice = item->first; choice; choice = choice->next)
            valid &= check_word(report, rule, choice, previous);
    }
    return valid;
}

void rule_mistakes_in_network_rule(struct report *report, const struct rule *rule, unsigned port)
{
    if (port)
        report_warning(report, rule->where,
                       "the port is ignored: this rule covers every port of %s", rule->host);
}
