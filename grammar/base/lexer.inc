/* Binds re2c to a `struct scanner *scanner` in scope. The input ends with a NUL at `limit`. */
/*!re2c
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = scanner->cursor;
    re2c:define:YYMARKER = scanner->marker;
    re2c:define:YYCTXMARKER = scanner->context;
    re2c:define:YYLIMIT = scanner->limit;
    re2c:yyfill:enable = 0;
    re2c:eof = 0;

    blank = [ \t];
    newline = "\r"? "\n";
    digit = [0-9];
    hex = [0-9a-fA-F];
    identifier = [A-Za-z_] [A-Za-z0-9_]*;
*/
