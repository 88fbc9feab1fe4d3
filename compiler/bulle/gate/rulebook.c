#include "compiler/bulle/gate/rulebook.h"

#include "compiler/bulle/gate/rule_mistakes.h"
#include "compiler/bulle/gate/spellings.h"
#include "compiler/source/config.h"
#include "grammar/address/address.h"
#include "stub/system/status.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_PARAMETERS = 5 };

struct loading {
    struct report *report;
    struct rulebook *book;
    bool from_project;
    const struct rules_value *call, *arguments[MOST_PARAMETERS];
};

static const char *const decision_names[] = {"", "allow", "prompt", "forbidden"};

const char *rule_decision_name(enum rule_decision decision)
{
    return decision_names[decision];
}

static bool token_matches(const struct rules_value *token, const char *word)
{
    for (const struct rules_value *choice = token->first; choice; choice = choice->next)
        if (text_equal(choice->text, word))
            return true;
    return token->text && text_equal(token->text, word);
}

bool rule_matches_arguments(const struct rule *rule, const text_list *words)
{
    size_t index = 1;
    for (const struct rules_value *token = rule->pattern->next; token; token = token->next)
        if (index == words->count || !token_matches(token, words->items[index++]))
            return false;
    return true;
}

static bool is_strings(const struct rules_value *list)
{
    for (const struct rules_value *item = list->first; item; item = item->next)
        if (!item->text)
            return false;
    return !list->text;
}

static bool read_text(const struct loading *loading, const struct rules_value *value,
                      const char **text)
{
    *text = value ? value->text : NULL;
    return !value || value->text ||
           report_error(loading->report, value->where, "expected a string");
}

static bool read_decision(const struct loading *loading, const struct rules_value *value,
                          enum rule_decision *decision)
{
    const char *name;
    if (!read_text(loading, value, &name))
        return false;
    for (*decision = RULE_ALLOW; *decision <= RULE_FORBIDDEN; ++*decision)
        if (!name || text_equal(name, decision_names[*decision]) ||
            (*decision == RULE_FORBIDDEN && text_equal(name, "deny")))
            return true;
    report_error(loading->report, value->where, "unknown decision \"%s\"", name);
    return report_suggest(loading->report, name,
                          &(text_list){(const char **)decision_names + 1, 3, 0});
}

static bool check_examples(const struct loading *loading, const struct rule *rule,
                           const struct rules_value *examples, bool should_match)
{
    if (examples && examples->text)
        return report_error(loading->report, examples->where, "expected a list of examples");
    for (const struct rules_value *example = examples ? examples->first : NULL; example;
         example = example->next) {
        text_list words = {0};
        if (example->text
                ? !rules_split_example(loading->report, example->text, example->where, &words)
                : !is_strings(example))
            return !example->text && report_error(loading->report, example->where,
                                                  "an example is a string, or a list of strings");
        for (const struct rules_value *word = example->first; word; word = word->next)
            LIST_PUSH(loading->report->arena, &words, word->text);
        bool matches =
            words.count &&
            (token_matches(rule->pattern, words.items[0]) ||
             (should_match && token_matches(rule->pattern, path_name(words.items[0])))) &&
            (rule_matches_arguments(rule, &words) ||
             (should_match && rule->decision != RULE_ALLOW && spellings_match(rule, &words)));
        if (matches != should_match)
            return report_error(loading->report, example->where, "this example %s its rule",
                                matches ? "matches" : "does not match");
    }
    return true;
}

static void index_rule(struct loading *loading, const char *program, const struct rule *rule)
{
    struct arena *arena = loading->report->arena;
    rule_list *rules = table_value(arena, &loading->book->by_program, program, sizeof *rules);
    if (!rules->count || rules->items[rules->count - 1] != rule)
        LIST_PUSH(arena, rules, rule);
}

static bool add_prefix_rule(struct loading *loading)
{
    const struct rules_value *pattern = loading->arguments[0];
    struct rule *rule = ARENA_NEW(loading->report->arena, struct rule);
    *rule = (struct rule){.pattern = pattern->first, .where = loading->call->where};
    if (!pattern->first)
        return report_error(loading->report, pattern->where,
                            "a pattern is a list with at least one item");
    for (const struct rules_value *token = pattern->first; token;
         token = token->next, rule->length++)
        if (!token->text && !(token->first && is_strings(token)))
            return report_error(loading->report, token->where,
                                "expected a string, or a list of alternatives");
    if (!read_decision(loading, loading->arguments[1], &rule->decision) ||
        !check_examples(loading, rule, loading->arguments[2], true) ||
        !check_examples(loading, rule, loading->arguments[3], false) ||
        !read_text(loading, loading->arguments[4], &rule->justification))
        return false;
    /* An example that matches shows that the pattern is meant as it is written. */
    bool has_example = loading->arguments[2] && loading->arguments[2]->first;
    if (!has_example && !rule_mistakes_in_pattern(loading->report, rule))
        return false;
    if (loading->from_project && rule->decision == RULE_ALLOW)
        return true;
    if (rule->pattern->text)
        index_rule(loading, rule->pattern->text, rule);
    for (const struct rules_value *choice = rule->pattern->first; choice; choice = choice->next)
        index_rule(loading, choice->text, rule);
    return true;
}

static bool add_executable(struct loading *loading)
{
    const struct rules_value *name = loading->arguments[0], *paths = loading->arguments[1];
    if (!name->text || strchr(name->text, '/'))
        return report_error(loading->report, name->where, "expected a program's plain name");
    bool valid = is_strings(paths);
    for (const struct rules_value *path = paths->first; valid && path; path = path->next)
        valid = *path->text == '/';
    if (valid && !loading->from_project)
        *table_enter(loading->report->arena, &loading->book->executables, name->text,
                     strlen(name->text)) = (void *)paths;
    return valid ||
           report_error(loading->report, paths->where, "expected a list of absolute paths");
}

static bool add_network_rule(struct loading *loading)
{
    struct rule *rule = ARENA_NEW(loading->report->arena, struct rule);
    struct address address;
    rule->where = loading->call->where;
    if (!read_text(loading, loading->arguments[0], &rule->host) ||
        !read_text(loading, loading->arguments[1], &rule->protocol) ||
        !read_decision(loading, loading->arguments[2], &rule->decision) ||
        !read_text(loading, loading->arguments[3], &rule->justification))
        return false;
    if (!address_parse(loading->report->arena, rule->host, &address) || address.wildcard)
        return report_error(loading->report, loading->arguments[0]->where,
                            "expected a host's name or address");
    rule->host = address.host;
    rule_mistakes_in_network_rule(loading->report, rule, address.port);
    if (!loading->from_project || rule->decision != RULE_ALLOW)
        LIST_PUSH(loading->report->arena, &loading->book->network, rule);
    return true;
}

static const struct function {
    const char *name, *parameters[MOST_PARAMETERS];
    size_t required;
    bool (*add)(struct loading *loading);
} functions[] = {
    {"prefix_rule",
     {"pattern", "decision", "match", "not_match", "justification"},
     1,
     add_prefix_rule},
    {"host_executable", {"name", "paths"}, 2, add_executable},
    {"network_rule", {"host", "protocol", "decision", "justification"}, 3, add_network_rule},
};

static bool bind_arguments(struct loading *loading, const struct function *function)
{
    text_list names = {(const char **)function->parameters, 0, 0};
    size_t position = 0;
    while (names.count < MOST_PARAMETERS && function->parameters[names.count])
        loading->arguments[names.count++] = NULL;
    for (const struct rules_value *argument = loading->call->first; argument;
         argument = argument->next) {
        size_t index = argument->keyword ? 0 : position++;
        while (argument->keyword && index < names.count &&
               !text_equal(names.items[index], argument->keyword))
            index++;
        if (index >= names.count || loading->arguments[index]) {
            report_error(loading->report, argument->where, "%s %s", function->name,
                         index < names.count ? "has this argument twice" : "has no such argument");
            return index >= names.count && argument->keyword &&
                   report_suggest(loading->report, argument->keyword, &names);
        }
        loading->arguments[index] = argument;
    }
    for (size_t i = 0; i < function->required; i++)
        if (!loading->arguments[i])
            return report_error(loading->report, loading->call->where, "%s needs \"%s\"",
                                function->name, function->parameters[i]);
    return true;
}

static bool add_call(struct loading *loading)
{
    text_list names = {0};
    for (const struct function *function = functions; function < functions + COUNT_OF(functions);
         function++)
        if (text_equal(function->name, loading->call->text))
            return bind_arguments(loading, function) && function->add(loading);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        LIST_PUSH(loading->report->arena, &names, functions[i].name);
    report_error(loading->report, loading->call->where, "unknown function \"%s\"",
                 loading->call->text);
    return report_suggest(loading->report, loading->call->text, &names);
}

bool rulebook_add_file(struct host *host, struct rulebook *book, const char *path,
                       bool from_project)
{
    struct source *source = ARENA_NEW(host->arena, struct source);
    int error =
        (from_project ? host_read : host_read_stream)(host, path, HOST_LARGEST_TEXT, source);
    if (error)
        return host_report_unreadable(host, STATUS_USAGE, path, error, HOST_LARGEST_TEXT);
    /* The command can plant a link there, and an error would read its target out to the model. */
    if (from_project && host_walk(host, "/", path).links.count)
        return report_error(host->report, NOWHERE,
                            "%s leads through a symlink, which a project's rules may not", path);
    const struct rules_value *calls = rules_parse(host->report, source);
    struct loading loading = {.report = host->report, .book = book, .from_project = from_project};
    bool valid = calls != NULL;
    for (loading.call = calls ? calls->first : NULL; loading.call;
         loading.call = loading.call->next)
        valid &= add_call(&loading);
    return valid;
}

bool rulebook_add_directory(struct host *host, struct rulebook *book, const char *directory,
                            bool from_project)
{
    text_list names = host_list(host, directory);
    if (errno == ENOENT || errno == ENOTDIR)
        return from_project || config_refuse_broken_link(host, directory);
    if (errno)
        return host_report_unreadable(host, STATUS_USAGE, directory, errno, 0);
    LIST_EACH (name, &names)
        if (**name != '.' && text_ends_with(*name, ".rules") &&
            !rulebook_add_file(host, book, path_join(host->arena, directory, *name), from_project))
            return false;
    return true;
}
