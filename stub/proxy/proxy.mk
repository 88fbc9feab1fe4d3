# bulle-proxy, the one program that links OpenSSL. Included by the Makefile.
#
# A distribution builds OpenSSL for its own C library, so the proxy is compiled with CC, not with
# musl. It is static if bulle is. PROXY_STATIC= links the shared libraries,
# which then get the distribution's updates. OPENSSL= builds a proxy that refuses secrets.

OPENSSL ?= yes
PROXY_CC ?= $(CC)
PROXY_STATIC ?= $(STATIC)
PROXY_CFLAGS ?= -O2 -fPIE -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
PROXY_LINK = $(PROXY_CC) $(LDFLAGS) -pthread -s -Wl,--gc-sections,-z,now
PROXY_LIBRARIES = $(if $(OPENSSL),-lssl -lcrypto)
# A cross compiler has OpenSSL only if libssl-dev:arm64 is installed.
PROXY_FOR_ARM64 = PROXY_CC=$(ARM64_CC) $(if $(wildcard $(shell $(ARM64_CC) -print-file-name=libssl.a)),,OPENSSL=)

TLS_SOURCES = $(addprefix stub/proxy/,authority.c tls.c)
PROXY_SOURCES = $(filter-out $(if $(OPENSSL),%/tls_absent.c,$(TLS_SOURCES)),$(wildcard stub/proxy/*.c)) \
	$(addprefix stub/supervisor/,delivery.c messages.c relay.c relay_threads.c sockets.c) \
	stub/system/launcher/passing.c $(LAUNCH_SOURCES)
PROXY_OBJECTS = $(PROXY_SOURCES:%.c=$(BUILD)/proxy/%.o) $(BUILD)/proxy/http.o
# The parts with no effects, for the unit tests and the fuzzer.
PROXY_PARSERS = $(BUILD)/objects/generated/stub/proxy/http.o \
	$(patsubst %,$(BUILD)/objects/stub/proxy/%.o,company_proxy conversation credentials dns heads masks opening)

$(BUILD)/proxy/%.o: %.c
	@mkdir -p $(@D)
	$(PROXY_CC) $(COMPILE) $(PROXY_CFLAGS) -c -o $@ $<

$(BUILD)/proxy/http.o: $(GENERATED)/stub/proxy/http.c
	@mkdir -p $(@D)
	$(PROXY_CC) $(COMPILE) $(PROXY_CFLAGS) -c -o $@ $<

# The log has the linker's warnings that static lookups may load libraries, which lookup.c rules out.
$(BUILD)/bulle-proxy: $(PROXY_OBJECTS)
$(BUILD)/testing/bulle-proxy: stub/system/abi.c $(filter-out %/abi.o,$(PROXY_OBJECTS))
$(BUILD)/bulle-proxy $(BUILD)/testing/bulle-proxy:
	@mkdir -p $(@D)
	$(PROXY_LINK) $(COMMON) -DBULLE_TESTING $(if $(PROXY_STATIC),-static -no-pie) -o $@ $^ \
		$(PROXY_LIBRARIES) 2>$@.log || { cat $@.log >&2; false; }

deb: $(BUILD)/shared/bulle-proxy
deb: export SHARED_PROXY = $(BUILD)/shared/bulle-proxy
$(BUILD)/shared/bulle-proxy: $(PROXY_OBJECTS)
	@mkdir -p $(@D)
	$(PROXY_LINK) -o $@ $^ $(PROXY_LIBRARIES)

-include $(PROXY_OBJECTS:.o=.d)
