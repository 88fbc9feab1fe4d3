#include "grammar/sbpl/sbpl.h"

void sbpl_write_string(struct buffer *text, const char *string)
{
    buffer_add_char(text, '"');
    for (; *string; string++) {
        buffer_add_text(text, *string == '"' || *string == '\\' ? "\\" : "");
        buffer_add_char(text, *string);
    }
    buffer_add_char(text, '"');
}

void sbpl_write(struct buffer *text, const struct sbpl_node *node)
{
    if (node->kind != SBPL_LIST) {
        (node->kind == SBPL_STRING ? sbpl_write_string : buffer_add_text)(text, node->text);
        return;
    }
    buffer_add_char(text, '(');
    for (const struct sbpl_node *child = node->first; child; child = child->next) {
        sbpl_write(text, child);
        buffer_add_text(text, child->next ? " " : "");
    }
    buffer_add_char(text, ')');
}
