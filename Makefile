# One non-recursive build. Everything that is generated goes to build/.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# Compiles the tools that run during the build, which matters when CC is a cross compiler.
BUILD_CC ?= cc
# musl makes the stub a twentieth of the size, and quicker to start, than static glibc does.
# STUB_CC=cc builds it without musl.
STUB_CC ?= musl-gcc
STUB_CFLAGS ?= -Os -flto=auto -fno-asynchronous-unwind-tables -fno-pie
STUB_LDFLAGS ?= -static -no-pie -s -Wl,--gc-sections,-z,noseparate-code,-z,norelro,-z,common-page-size=64,--build-id=none
ARM64_CC ?= aarch64-linux-gnu-gcc
FOR_ARM64 = --no-print-directory BUILD=$(BUILD)/arm64 STUB_CC=$(ARM64_CC) $(PROXY_FOR_ARM64)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla
COMMON = -std=gnu11 -D_GNU_SOURCE -I. -I$(GENERATED) -ffunction-sections -fdata-sections
COMPILE = $(COMMON) $(WARNINGS) $(STRICT) $(CPPFLAGS) -MMD -MP
# bulle, bullec and bulle-proxy are static, since loading shared libraries would cost as much as
# compiling a policy does. STATIC= links them dynamically.
STATIC ?= -static-pie
EXPLAIN_STATIC = $(if $(STATIC),|| { echo "A static link needs each library's .a file. Install them with .ci/install build;" \
	"or link dynamically with: make STATIC=" >&2; false; })
# One static libelf needs compiler/resolve/libelf_repair.c, so our archive comes again after it.
LIBRARIES = -ljansson -lelf -pthread $(if $(STATIC),$(BUILD)/compiler.a -lz -lzstd)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections

GENERATED ?= $(BUILD)/generated
PROFILES = $(sort $(wildcard profiles/*.toml))
PARSERS = $(patsubst %.y,$(GENERATED)/%.c,$(wildcard grammar/*/parser.y))
LEXERS = $(patsubst %.re,$(GENERATED)/%.c,$(wildcard grammar/*/lexer.re stub/system/*/lexer.re))
GRAMMARS = $(PARSERS) $(LEXERS) $(GENERATED)/stub/proxy/http.c
GENERATED_SOURCES = $(PARSERS) $(LEXERS) $(GENERATED)/profiles.c $(FILTERS)
FILTERS = $(GENERATED)/filters.c

GENERATOR_SOURCES = $(addprefix compiler/emit/,filter_generator.c filter_program.c filter_rules.c)
PROFILE_GENERATOR_SOURCES = $(addprefix compiler/source/,profile_generator.c keys.c layer.c schema.c) \
	$(wildcard grammar/base/*.c grammar/toml/*.c stub/system/containers/*.c) \
	$(addprefix $(GENERATED)/grammar/toml/,parser.c lexer.c)
MACHINE_SOURCES = $(addprefix stub/system/,delegation.c machine.c userns.c)
SHARED_SOURCES = $(wildcard stub/blob/*.c) stub/system/containers/utf8.c $(MACHINE_SOURCES) \
	$(filter-out $(addprefix stub/system/,delegation.c machine%.c machine.c userns.c),$(wildcard stub/system/*.c))
COMPILER_SOURCES = $(filter-out $(GENERATOR_SOURCES) %/profile_generator.c %/main.c,$(wildcard grammar/*/*.c compiler/*/*.c compiler/*/*/*.c))
# These need a heap, so only the compiler and the supervisor link them.
ALLOCATING_SOURCES = $(filter-out $(SHARED_SOURCES),$(wildcard stub/system/*/*.c))
LIBRARY_SOURCES = $(COMPILER_SOURCES) $(LAUNCH_SOURCES) $(ALLOCATING_SOURCES)
# The runtime programs link all of these, and the linker drops what each does not call.
OTHER_SYSTEM_SOURCES = stub/exec/darwin.c
LINUX_LAUNCH_SOURCES = $(addprefix stub/exec/,handoff.c landlock.c linux.c)
LAUNCH_SOURCES = $(SHARED_SOURCES) $(filter-out $(OTHER_SYSTEM_SOURCES) %/main.c,$(wildcard stub/exec/*.c))

LIBRARY_OBJECTS = $(LIBRARY_SOURCES:%.c=$(BUILD)/objects/%.o) \
	$(GENERATED_SOURCES:$(GENERATED)/%.c=$(BUILD)/objects/generated/%.o)
runtime_objects = $(patsubst %.c,$(BUILD)/runtime/%.o,$(LAUNCH_SOURCES) $1)
STUB_OBJECTS = $(call runtime_objects,stub/exec/main.c)
SUPERVISOR_OBJECTS = $(call runtime_objects,$(wildcard stub/supervisor/*.c) $(ALLOCATING_SOURCES)) \
	$(BUILD)/runtime/gitconfig.o
CONNECT_OBJECTS = $(call runtime_objects,stub/proxy/connect/main.c stub/supervisor/sockets.c)
RUNTIME_NAMES = bulle-exec bulle-supervisor bulle-proxy bulle-connect
PROGRAMS = $(addprefix $(BUILD)/,bulle bullec $(RUNTIME_NAMES))

# A Mac has no supervisor, ELF, seccomp or static executables, and its linker is not GNU's.
SYSTEM ?= $(shell uname -s)
ifeq ($(SYSTEM),Darwin)
STUB_CC = $(CC)
STUB_CFLAGS = -Os
STUB_LDFLAGS = -Wl,-dead_strip
OTHER_SYSTEM_SOURCES = $(LINUX_LAUNCH_SOURCES)
# Clang objects to these in bison's output and in sums of enumerators.
WARNINGS += -Wno-unused-but-set-variable -Wno-enum-enum-conversion -Wno-unknown-warning-option
STATIC =
FILTERS =
MACHINE_SOURCES = stub/system/machine_darwin.c
LIBRARIES = -ljansson -pthread
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,-dead_strip
RUNTIME_NAMES = bulle-exec
endif

.PHONY: all arm64 clean
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

all: $(PROGRAMS)

# A source archive brings bison's and re2c's output. Delete generated/ before changing a grammar.
ifneq ($(wildcard generated),)
$(GRAMMARS): $(GENERATED)/%.c: generated/%.c
	@mkdir -p $(@D)
	cp $(wildcard generated/$*.h) $< $(@D)
endif

$(GENERATED)/%/parser.c: %/parser.y
	@mkdir -p $(@D)
	bison -Wall -Werror --header=$(@:.c=.h) -o $@ $<

$(GENERATED)/%.c: %.re grammar/base/lexer.inc
	@mkdir -p $(@D)
	re2c -W --no-generation-date -I . -o $@ $<

$(GENERATED)/profile-generator: $(PROFILE_GENERATOR_SOURCES) $(wildcard compiler/source/*.h)
	$(BUILD_CC) $(COMMON) $(WARNINGS) $(STRICT) -o $@ $(PROFILE_GENERATOR_SOURCES)

$(GENERATED)/profiles.c: $(GENERATED)/profile-generator $(PROFILES) profiles
	$< $(PROFILES) >$@

$(GENERATED)/filters.c: $(GENERATOR_SOURCES) $(wildcard compiler/emit/filter*.h)
	@mkdir -p $(@D)
	$(BUILD_CC) $(COMMON) $(WARNINGS) $(STRICT) -o $(BUILD)/filter-generator $(GENERATOR_SOURCES) -lseccomp
	$(BUILD)/filter-generator >$@

# In a source archive both of these rules match. Apple's make 3.81 takes the first that does, where
# later versions take the most specific, so this one must come first.
$(BUILD)/objects/generated/%.o: $(GENERATED)/%.c | $(PARSERS)
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -fPIE $(CFLAGS) -c -o $@ $<

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -fPIE $(CFLAGS) -c -o $@ $<

$(BUILD)/compiler.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

# The kernel maps a program 64 KiB at a time, as it is touched. With the code of a plain launch
# first and together, a launch touches fewer of those pieces.
ON_EVERY_LAUNCH = compiler/cli/ compiler/host/ compiler/source/ compiler/merge/ compiler/resolve/ \
	compiler/emit/ compiler/bulle/run compiler/bulle/spawn/ stub/blob/ stub/exec/ stub/system/ \
	grammar/base/ generated/grammar/entry/ generated/stub/system/gitconfig/ generated/profiles generated/filters
FIRST_OBJECTS = $(filter-out %/libelf_repair.o,$(filter $(ON_EVERY_LAUNCH:%=$(BUILD)/objects/%%),$(LIBRARY_OBJECTS)))
# A static program gets two segments to map instead of four, and a packed table of relocations if
# the C library can read one, as glibc can from 2.36 on.
PACKED = $(shell $(CC) -E -dM -include elf.h -xc /dev/null | grep -qw DT_RELR && echo -Wl,-z,pack-relative-relocs)
STATIC_FLAGS = $(if $(STATIC),$(STATIC) -z noseparate-code $(PACKED))

$(BUILD)/bulle $(BUILD)/bullec: $(BUILD)/%: $(BUILD)/objects/compiler/%/main.o $(FIRST_OBJECTS) $(BUILD)/compiler.a
	$(LINK) $(STATIC_FLAGS) -o $@ $^ $(LIBRARIES) $(EXPLAIN_STATIC)

# The checksum is the only part of the stub where speed is worth size.
$(BUILD)/runtime/stub/blob/sha256.o: STUB_CFLAGS += -O2
$(BUILD)/runtime/%.o: %.c
	@mkdir -p $(@D)
	$(STUB_CC) $(COMPILE) $(STUB_CFLAGS) -c -o $@ $<

$(BUILD)/runtime/gitconfig.o: $(GENERATED)/stub/system/gitconfig/lexer.c
	@mkdir -p $(@D)
	$(STUB_CC) $(COMPILE) $(STUB_CFLAGS) -c -o $@ $<

$(BUILD)/bulle-exec: $(STUB_OBJECTS)
$(BUILD)/bulle-supervisor: $(SUPERVISOR_OBJECTS)
$(BUILD)/bulle-connect: $(CONNECT_OBJECTS)
$(addprefix $(BUILD)/,$(filter-out bulle-proxy,$(RUNTIME_NAMES))):
	$(STUB_CC) $(STUB_CFLAGS) $(STUB_LDFLAGS) -o $@ $^

# What an arm64 machine needs to run blobs. The compiler, with its libraries, stays on this one.
arm64:
	@$(MAKE) $(FOR_ARM64) $(addprefix $(BUILD)/arm64/,$(RUNTIME_NAMES))

clean:
	rm -rf $(BUILD)

# Installing and packaging. Archives and packages go to build/dist/.

VERSION = $(shell sed -n 's/^.define BULLE_VERSION "\(.*\)"/\1/p' stub/system/status.h)
SHARE = $(DESTDIR)$(PREFIX)/share
RUNTIME_PROGRAMS = $(addprefix $(BUILD)/,$(RUNTIME_NAMES))
COMPILER_PROGRAMS = $(filter-out $(RUNTIME_PROGRAMS),$(PROGRAMS))
RUNTIME_MANUAL = man/bulle-exec.1
MANUAL = $(wildcard man/*.[157])
# SHELL:FILE. Bash and fish look for a file that is named after the command.
COMPLETIONS = bash:bash-completion/completions/bulle bash:bash-completion/completions/bullec \
	zsh:zsh/site-functions/_bulle \
	fish:fish/vendor_completions.d/bulle.fish fish:fish/vendor_completions.d/bullec.fish

.PHONY: bindist deb dist install install-compiler install-runtime uninstall

program_path = $(DESTDIR)$(PREFIX)/bin/$(notdir $1)
manual_path = $(SHARE)/man/man$(subst .,,$(suffix $1))/$(notdir $1)
completion_path = $(SHARE)/$(word 2,$(subst :, ,$1))

define install_file
	umask 022 && mkdir -p "$$(dirname "$3")" && install -m $1 $2 "$3"

endef

define install_completion
	umask 022 && mkdir -p "$$(dirname "$2")" && $(BUILD)/bulle completion $(word 1,$(subst :, ,$1)) >"$2"

endef

install: install-runtime install-compiler

install-runtime: all
	$(foreach program,$(RUNTIME_PROGRAMS),$(call install_file,755,$(program),$(call program_path,$(program))))
	$(call install_file,644,$(RUNTIME_MANUAL),$(call manual_path,$(RUNTIME_MANUAL)))

install-compiler: all
	$(foreach program,$(COMPILER_PROGRAMS),$(call install_file,755,$(program),$(call program_path,$(program))))
	$(foreach page,$(filter-out $(RUNTIME_MANUAL),$(MANUAL)),$(call install_file,644,$(page),$(call manual_path,$(page))))
	$(foreach script,$(COMPLETIONS),$(call install_completion,$(script),$(call completion_path,$(script))))

uninstall:
	rm -f $(foreach program,$(PROGRAMS),"$(call program_path,$(program))")
	rm -f $(foreach page,$(MANUAL),"$(call manual_path,$(page))")
	rm -f $(foreach script,$(COMPLETIONS),"$(call completion_path,$(script))")

dist: $(GRAMMARS)
	@.ci/packaging/archive source $(VERSION) $(BUILD)/dist $(GENERATED) \
		$(patsubst $(GENERATED)/%,%,$(GRAMMARS) $(PARSERS:.c=.h))

bindist deb: all
	@MAKE='$(MAKE)' .ci/packaging/archive $@ $(VERSION) $(BUILD)/dist

include stub/proxy/proxy.mk
ifneq ($(SYSTEM),Darwin)
include stub/library/library.mk
endif
include tests/tests.mk
-include $(shell find $(BUILD)/objects $(BUILD)/runtime -name '*.d' 2>/dev/null)
