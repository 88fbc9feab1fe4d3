/* Linked into a bulle in place of the stub's code. That bulle hands its blob to the bulle-exec
 * beside it, and so to stand_in.c, where the real one would enforce it in its own process. */
#include "stub/blob/blob_file.h"
#include "stub/exec/enforce.h"
#include "stub/exec/launch.h"

#include <string.h>
#include <unistd.h>

void enforce_and_exec(const struct blob *blob, char **arguments, char **environment)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **words = reserve((count + 3) * sizeof *words);
    words[0] = launch_sibling("bulle-exec");
    words[1] = make_path("--fd=%u", (unsigned)must(blob_file_seal(blob), "hold the policy"));
    memcpy(words + 2, arguments, count * sizeof *words);
    execve(words[0], (char **)words, environment);
    launch_report_missing(words[0]);
}
