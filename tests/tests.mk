# The test programs and the benchmarks. Included by the Makefile.

UNITS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# The same programs, but they obey BULLE_TEST_ABI and so can stand in for an older kernel. Their
# diff skips the sections whose tags are in BULLE_TEST_UNCOMPARED.
TESTING_PROGRAMS = $(PROGRAMS:$(BUILD)/%=$(BUILD)/testing/%)

.PHONY: check-macos darwin-compiler fuzz golden-sbpl test-macos test test-agents test-broken-diff test-compat test-faults test-kernels test-packages test-programs test-tools units sanitized-units bench

test: test-programs darwin-compiler units sanitized-units
	@tests/run

test-programs: all $(TESTING_PROGRAMS) $(BUILD)/testing/bulle-exec-darwin
test-programs: $(BUILD)/testing/libbulle.so.1 $(BUILD)/stand-in $(BUILD)/stand-in-bulle
test-programs: $(BUILD)/library-user $(BUILD)/testing/library-user $(BUILD)/fail-call
test-programs: $(BUILD)/probe $(BUILD)/prober $(BUILD)/policy-prober $(BUILD)/toml-decode $(BUILD)/gitconfig-list

test-broken-diff: test-programs
	@TEST_TIMEOUT=3600 tests/run tests/property/broken_diff.py

test-faults: test-programs
	@FAULTS=all TEST_TIMEOUT=3600 tests/run tests/property/test_faults.py

test-agents: all $(TESTING_PROGRAMS) $(BUILD)/probe
	@tests/agents/run $(ONLY)

test-compat: all $(BUILD)/probe $(BUILD)/testing/bulle-exec-darwin
	@tests/compat/run

test-kernels: all arm64 $(BUILD)/probe $(BUILD)/stand-in $(BUILD)/stand-in-bulle
	@$(MAKE) $(FOR_ARM64) $(addprefix $(BUILD)/arm64/,probe call stand-in)
	@tests/kernels/run

test-packages: deb bindist
	@tests/e2e/packaging/bare-root $(BUILD)/dist $(VERSION) $(ONLY)

test-tools: test-programs
	@tools=$$(tests/toolchains/install) && TEST_TOOLS=$$tools tests/run tests/toolchains/*.bats

check-macos: $(GENERATED_SOURCES)
	@MAKE='$(MAKE)' BUILD='$(BUILD)' tests/macos/cross-compile $(ONLY)

test-macos: all $(BUILD)/probe
	@tests/macos/run $(BUILD)

# A bullec that takes this machine for a Mac, so that linking can be tested.
darwin-compiler: $(GENERATED_SOURCES)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/darwin GENERATED=$(GENERATED) CFLAGS=-O0 \
		CPPFLAGS=-DBULLE_TESTING_DARWIN $(BUILD)/darwin/bullec

golden-sbpl: $(BUILD)/bullec
	tests/macos/golden $< testdata/sbpl

units: $(UNITS)

sanitized-units: $(GENERATED_SOURCES) $(GENERATED)/stub/proxy/http.c
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized GENERATED=$(GENERATED) CFLAGS='$(SANITIZE)' units

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/compiler.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -lcmocka

$(BUILD)/unit/hints: $(BUILD)/objects/stub/supervisor/hints.o
$(addprefix $(BUILD)/unit/,company_proxy conversation request): $(PROXY_PARSERS)

FUZZED = $(PROXY_PARSERS) $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out %/fuzzer.c,$(wildcard tests/fuzz/*.c)) \
	stub/proxy/trusted_roots.c stub/supervisor/job_request.c)

$(BUILD)/unit/conversation $(BUILD)/unit/corpus: $(FUZZED)

$(BUILD)/fuzzer: $(BUILD)/objects/tests/fuzz/fuzzer.o $(FUZZED) $(BUILD)/compiler.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

fuzz: $(GENERATED_SOURCES) $(GRAMMARS)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz GENERATED=$(GENERATED) CC=clang WARNINGS= \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(BUILD)/fuzz/fuzzer
	@tests/fuzz/run $(BUILD)/fuzz/fuzzer $(ONLY)

$(BUILD)/fail-call: $(BUILD)/objects/tests/property/fail_call.o
	$(LINK) -o $@ $^ -lseccomp

$(BUILD)/toml-decode: $(BUILD)/objects/tests/tools/toml_decode.o $(BUILD)/compiler.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/gitconfig-list: $(BUILD)/objects/tests/tools/gitconfig_list.o $(BUILD)/compiler.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/probe: $(patsubst %.c,$(BUILD)/runtime/%.o,$(wildcard tests/tools/probe*.c))
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

$(BUILD)/stand-in: $(call runtime_objects,tests/tools/stand_in.c $(CLIENT_SOURCES))
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

$(BUILD)/stand-in-bulle: stub/system/abi.c $(addprefix $(BUILD)/objects/,tests/tools/stand_in_bulle.o compiler/bulle/main.o) $(BUILD)/compiler.a
	$(LINK) $(COMMON) -DBULLE_TESTING -fPIE $(STATIC) -o $@ $^ $(LIBRARIES)

$(BUILD)/library-user: $(BUILD)/objects/tests/tools/library_user.o $(BUILD)/libbulle.so.1
	$(LINK) -pthread -o $@ $^ '-Wl,-rpath,$$ORIGIN'

# The library launches through the supervisor that lies beside it.
$(addprefix $(BUILD)/testing/,libbulle.so.1 library-user): $(BUILD)/testing/%: $(BUILD)/%
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/call: $(BUILD)/runtime/tests/kernels/call.o
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

$(BUILD)/prober: $(BUILD)/runtime/tests/property/prober.o
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

$(BUILD)/policy-prober: $(BUILD)/runtime/tests/property/policy_prober.o
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

$(BUILD)/testing/bulle $(BUILD)/testing/bullec: $(BUILD)/testing/%: stub/system/abi.c compiler/model/sections.c $(BUILD)/objects/compiler/%/main.o $(BUILD)/compiler.a
	@mkdir -p $(@D)
	$(LINK) $(COMMON) -DBULLE_TESTING -fPIE $(STATIC) -o $@ $^ $(LIBRARIES)

$(BUILD)/testing/bulle-exec: stub/system/abi.c $(filter-out %/abi.o,$(STUB_OBJECTS))
$(BUILD)/testing/bulle-supervisor: stub/system/abi.c $(filter-out %/abi.o,$(SUPERVISOR_OBJECTS))
$(BUILD)/testing/bulle-connect: $(CONNECT_OBJECTS)
$(addprefix $(BUILD)/testing/,$(filter-out bulle-proxy,$(RUNTIME_NAMES))):
	@mkdir -p $(@D)
	$(STUB_CC) $(COMMON) -DBULLE_TESTING $(STUB_CFLAGS) $(STUB_LDFLAGS) -o $@ $^

# The macOS stub, for Linux. It runs BULLE_TEST_SANDBOX_EXEC in place of sandbox-exec.
DARWIN_STUB_SOURCES = $(SHARED_SOURCES) $(filter-out $(LINUX_LAUNCH_SOURCES),$(wildcard stub/exec/*.c))
$(BUILD)/testing/bulle-exec-darwin: $(DARWIN_STUB_SOURCES) $(wildcard stub/*/*.h)
	@mkdir -p $(@D)
	$(STUB_CC) $(COMMON) $(WARNINGS) $(STRICT) -DBULLE_TESTING -DBULLE_TESTING_DARWIN $(STUB_CFLAGS) \
		$(STUB_LDFLAGS) -o $@ $(DARWIN_STUB_SOURCES)

$(BUILD)/bench/race: $(BUILD)/objects/tests/bench/race.o
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

$(BUILD)/bench/library-race: $(BUILD)/objects/tests/bench/library_race.o $(BUILD)/libbulle.so.1
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ '-Wl,-rpath,$$ORIGIN/..'

$(BUILD)/bench/relay: $(BUILD)/objects/tests/bench/relay.o $(BUILD)/compiler.a
	@mkdir -p $(@D)
	$(LINK) $(STATIC_FLAGS) -o $@ $^

$(BUILD)/bench/floor: $(BUILD)/runtime/tests/bench/floor.o
	@mkdir -p $(@D)
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

bench: test-programs $(addprefix $(BUILD)/bench/,floor library-race race relay)
	@tests/bench/run $(ONLY)
