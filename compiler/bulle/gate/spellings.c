/* A pattern's options may stand anywhere before "--", and its other words must be the command's
 * first operands, in order. */
#include "compiler/bulle/gate/spellings.h"

#include <ctype.h>

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool is_bundle(const char *word)
{
    const char *letter = word + 1;
    while (is_option(word) && isalpha((unsigned char)*letter))
        letter++;
    return is_option(word) && !*letter;
}

/* "-name" is one option of these, and not four. */
static bool has_long_options_with_one_dash(const char *program)
{
    return text_is_among(program, TEXTS("c++", "cc", "clang", "ffmpeg", "find", "g++", "gcc", "go",
                                        "java", "openssl", "terraform", "tofu", "xcodebuild"));
}

/* What follows a script's name is the script's own. */
static bool is_interpreter(const char *program)
{
    return text_starts_with(program, "python") ||
           text_is_among(program, TEXTS("bash", "node", "perl", "php", "ruby", "sh", "zsh"));
}

enum next_word { NOT_A_VALUE, MAY_BE_A_VALUE, IS_A_VALUE };

/* Only git's own options are known. After any other program's, the next word may be its value. */
static enum next_word word_after(const text_list *words, size_t index, bool has_operand)
{
    const char *option = words->items[index];
    if (!is_option(option) || strchr(option, '=') || text_equal(option, "--"))
        return NOT_A_VALUE;
    if (has_operand || !text_equal(path_name(words->items[0]), "git"))
        return MAY_BE_A_VALUE;
    return text_is_among(option, TEXTS("-C", "-c", "--git-dir", "--work-tree", "--namespace",
                                       "--config-env", "--attr-source", "--super-prefix"))
               ? IS_A_VALUE
               : NOT_A_VALUE;
}

size_t spellings_after_operand(const text_list *words, size_t start, const char *word)
{
    enum next_word next = NOT_A_VALUE;
    for (size_t i = start; i < words->count; i++) {
        const char *here = words->items[i];
        if (next != IS_A_VALUE && text_equal(here, word))
            return i + 1;
        /* "+nightly" chooses a toolchain. */
        if (next == NOT_A_VALUE && !is_option(here) && *here != '+')
            return 0;
        next = next == IS_A_VALUE ? NOT_A_VALUE : word_after(words, i, start > 1);
    }
    return 0;
}

static size_t end_of_options(const text_list *words)
{
    bool stops_at_operand = is_interpreter(path_name(words->items[0]));
    size_t end = 1;
    while (end < words->count && !text_equal(words->items[end], "--") &&
           (!stops_at_operand || is_option(words->items[end]) || is_option(words->items[end - 1])))
        end++;
    return end;
}

static size_t after_letter(const text_list *words, size_t end, char letter)
{
    for (size_t i = 1; i < end; i++)
        if (is_bundle(words->items[i]) && strchr(words->items[i], letter))
            return i + 1;
    return 0;
}

static size_t after_option(const text_list *words, const char *option)
{
    size_t end = end_of_options(words), size = strlen(option), after_all = 0;
    for (size_t i = 1; i < end; i++)
        if (text_starts_with(words->items[i], option) && strchr("=", words->items[i][size]))
            return i + 1;
    if (!is_bundle(option) || has_long_options_with_one_dash(path_name(words->items[0])))
        return 0;
    for (const char *letter = option + 1; *letter; letter++) {
        size_t after = after_letter(words, end, *letter);
        if (!after)
            return 0;
        after_all = after > after_all ? after : after_all;
    }
    return after_all;
}

/* Moves `next_operand` on if the item is one. */
static size_t after_item(const text_list *words, const struct rules_value *item,
                         size_t *next_operand)
{
    for (const struct rules_value *choice = item->text ? item : item->first; choice;
         choice = item->text ? NULL : choice->next) {
        size_t after = is_option(choice->text)
                           ? after_option(words, choice->text)
                           : spellings_after_operand(words, *next_operand, choice->text);
        if (after && !is_option(choice->text))
            *next_operand = after;
        if (after)
            return after;
    }
    return 0;
}

size_t spellings_match(const struct rule *rule, const text_list *words)
{
    size_t next_operand = 1, length = 1;
    for (const struct rules_value *item = rule->pattern->next; item; item = item->next) {
        size_t after = after_item(words, item, &next_operand);
        if (!after)
            return 0;
        length = after > length ? after : length;
    }
    return length;
}
