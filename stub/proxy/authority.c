#include "stub/proxy/authority.h"

#include "stub/blob/format.h"
#include "stub/blob/hosts.h"

#include <openssl/ec.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

enum { VALID_DAYS = 365, SERIAL_BITS = 127, ENTRY_SIZE = HOST_SIZE + 64 };

EVP_PKEY *authority_make_key(void)
{
    return EVP_EC_gen("P-256");
}

/* X509_set_pubkey would load all of OpenSSL's encoders, which takes longer than the rest of making
 * the authority. */
static bool set_public_key(X509 *certificate, EVP_PKEY *key)
{
    unsigned char *point;
    int size = (int)EVP_PKEY_get1_encoded_public_key(key, &point);
    return size && X509_PUBKEY_set0_param(X509_get_X509_PUBKEY(certificate),
                                          OBJ_nid2obj(NID_X9_62_id_ecPublicKey), V_ASN1_OBJECT,
                                          OBJ_nid2obj(NID_X9_62_prime256v1), point, size);
}

static bool set_random_serial(X509 *certificate)
{
    BIGNUM *number = BN_new();
    bool done = number && BN_rand(number, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                BN_to_ASN1_INTEGER(number, X509_get_serialNumber(certificate));
    BN_free(number);
    return done;
}

static bool describe(X509 *certificate, const char *subject, X509 *issuer)
{
    return X509_set_version(certificate, X509_VERSION_3) && set_random_serial(certificate) &&
           X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, NULL) &&
           X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                      MBSTRING_ASC, (const unsigned char *)subject, -1, -1, 0) &&
           X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
}

/* `value` is as x509v3_config(5) has it. */
static bool extend(X509 *certificate, X509 *issuer, int kind, const char *value)
{
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_nconf_nid(NULL, &context, kind, value);
    bool done = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return done;
}

static bool is_address(const char *host)
{
    struct ip_address address;
    return hosts_parse_address(host, &address);
}

static void permit(const char *host, struct queue *list)
{
    queue_add_text(list, is_address(host) ? ",permitted;IP:" : ",permitted;DNS:");
    queue_add_text(list, host);
    if (is_address(host))
        queue_add_text(list, strchr(host, ':') ? "/ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"
                                               : "/255.255.255.255");
}

/* A kind of name that a constraint does not mention is free, so one that no server has is listed of
 * each kind. X.509 cannot permit a name without its subdomains. */
static bool constrain_names(X509 *certificate, const struct secret *secrets)
{
    struct queue list = {.room = 4 * (size_t)ENTRY_SIZE};
    for (const struct secret *secret = secrets; secret; secret = secret->next)
        list.room += 2 * (size_t)ENTRY_SIZE;
    if (!(list.bytes = calloc(1, list.room + 1)))
        return false;
    queue_add_text(&list, "critical");
    permit("invalid", &list);
    permit("0.0.0.0", &list);
    for (const struct secret *secret = secrets; secret; secret = secret->next)
        permit(hosts_of_secret(&secret->record).data, &list);
    bool done =
        !list.overflowed && extend(certificate, certificate, NID_name_constraints, list.bytes);
    free(list.bytes);
    return done;
}

/* The name differs from run to run, so that a nested run can trust two authorities. */
bool authority_create(struct authority *authority, const struct secret *secrets)
{
    char subject[64];
    uint32_t number;
    X509 *own = authority->certificate = X509_new();
    if (!own || !(authority->key = authority_make_key()) ||
        RAND_bytes((unsigned char *)&number, sizeof number) != 1)
        return false;
    format(subject, sizeof subject, "bulle run %u", number);
    return describe(own, subject, own) && set_public_key(own, authority->key) &&
           extend(own, own, NID_basic_constraints, "critical,CA:TRUE,pathlen:0") &&
           extend(own, own, NID_key_usage, "critical,keyCertSign") &&
           extend(own, own, NID_subject_key_identifier, "hash") && constrain_names(own, secrets) &&
           X509_sign(own, authority->key, EVP_sha256());
}

X509 *authority_issue(const struct authority *authority, const char *host, EVP_PKEY *key)
{
    char name[ENTRY_SIZE];
    X509 *issued = X509_new(), *issuer = authority->certificate;
    format(name, sizeof name, is_address(host) ? "IP:%s" : "DNS:%s", host);
    if (issued && describe(issued, "bulle proxy", issuer) && X509_set_pubkey(issued, key) &&
        extend(issued, issuer, NID_basic_constraints, "critical,CA:FALSE") &&
        extend(issued, issuer, NID_key_usage, "critical,digitalSignature") &&
        extend(issued, issuer, NID_ext_key_usage, "serverAuth") &&
        extend(issued, issuer, NID_authority_key_identifier, "keyid:always") &&
        extend(issued, issuer, NID_subject_alt_name, name) &&
        X509_sign(issued, authority->key, EVP_sha256()))
        return issued;
    X509_free(issued);
    return NULL;
}
