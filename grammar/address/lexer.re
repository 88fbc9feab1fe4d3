/* An address is a regular language, so it needs no parser. */
#include "grammar/address/address.h"
#include "grammar/base/scanner.h"

/*!include:re2c "grammar/base/lexer.inc" */

static const char *scan_host(struct scanner *scanner, struct address *address)
{
    /*!re2c
        label = [A-Za-z0-9_] [A-Za-z0-9_-]*;
        name = label ("." label)* "."?;
        "[" [0-9A-Fa-f.]* ":" [0-9A-Fa-f:.]+ "]" { return scanner_text(scanner, 1, 1); }
        "*." name { address->wildcard = true; return scanner_text(scanner, 2, scanner->cursor[-1] == '.'); }
        "*" { address->wildcard = true; return ""; }
        name { return scanner_text(scanner, 0, scanner->cursor[-1] == '.'); }
        * { return NULL; }
        $ { return NULL; }
    */
}

static bool scan_port(struct scanner *scanner, struct address *address)
{
    scanner->token = scanner->cursor;
    /*!re2c
        ":" [1-9] digit{0,4} {
            address->port = (unsigned)strtoul((const char *)scanner->token + 1, NULL, 10);
            return scanner->cursor == scanner->limit && address->port <= UINT16_MAX;
        }
        * { return false; }
        $ { return true; }
    */
}

bool address_parse(struct arena *arena, const char *text, struct address *address)
{
    struct report silent = report_start(arena, "");
    struct scanner scanner;
    scanner_open_string(&scanner, &silent, text, NOWHERE);
    *address = (struct address){0};
    char *host = (char *)scan_host(&scanner, address);
    for (char *at = host; at && *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    address->host = host;
    return host && strlen(host) <= 253 && scan_port(&scanner, address);
}
