/* SHA-256 (FIPS 180-4). Our own, because any library that has it is larger than the stub. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SHA256_SIZE = 32, SHA256_HEX_SIZE = 2 * SHA256_SIZE + 1 };

void sha256(const void *bytes, size_t size, uint8_t digest[SHA256_SIZE]);
/* As sha256sum prints it. */
void sha256_hex(const void *bytes, size_t size, char hex[SHA256_HEX_SIZE]);
