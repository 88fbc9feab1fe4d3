/* Questions for the person at the terminal, whatever standard input is. */
#pragma once

#include "stub/system/containers/text.h"

/* The controlling terminal, or -1. */
int terminal_open(void);
/* Shows `question`, and reads a line. `choices` are words with spaces between them. Returns the
 * first letter of the one that was typed, whole or as that letter; 0 for any other line, and -1 at
 * the end of input. A whole line is needed, because a program can make a terminal type single
 * letters in reply to its queries. */
int terminal_ask(int terminal, const char *question, const char *choices);
