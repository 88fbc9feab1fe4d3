/* What the user should hear of. The command may own the screen, so the supervisor keeps these and
 * lists each once when the run ends. Any thread may call, before it answers the client. */
#pragma once

void refusal_start(int link);
/* `port` is 0 for a lookup. `private_address` is where a listed name led, or NULL. */
void refusal_report(const char *host, unsigned port, const char *private_address);
void refusal_note(const char *text);
/* So that the supervisor can tell a command that has only tried to go round the proxy. */
void refusal_report_client(void);
