/* For a build with no OpenSSL. A blob with a secret is refused, so only tls_start is ever called.
 */
#include "stub/proxy/tls.h"

#include "stub/exec/runtime.h"

static _Noreturn void refuse(void)
{
    die(STATUS_NO_BACK_END,
        "--secret needs TLS, and this bulle-proxy was built without OpenSSL; see bulle-network(7)");
}

void tls_start(const struct secret *secrets, struct span roots, int certificate_file)
{
    (void)secrets, (void)roots, (void)certificate_file;
    refuse();
}

bool tls_accept(struct peer *client, const char *host, char problem[NOTE_SIZE])
{
    (void)client, (void)host, (void)problem;
    refuse();
}

bool tls_connect(struct peer *server, const char *host, char problem[NOTE_SIZE])
{
    (void)server, (void)host, (void)problem;
    refuse();
}

enum transfer tls_read(struct peer *peer, struct queue *in)
{
    (void)peer, (void)in;
    refuse();
}

enum transfer tls_write(struct peer *peer, struct queue *out)
{
    (void)peer, (void)out;
    refuse();
}

enum transfer tls_end_output(struct peer *peer)
{
    (void)peer;
    refuse();
}

void tls_release(struct peer *peer)
{
    (void)peer;
    refuse();
}
