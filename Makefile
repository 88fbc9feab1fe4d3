# One non-recursive build. Everything that is generated goes to build/.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# Compiles the tools that run during the build, which matters when CC is a cross compiler.
BUILD_CC ?= cc
# musl makes the stub a twentieth of the size, and quicker to start, than static glibc does.
STUB_CC ?= $(if $(shell command -v musl-gcc),musl-gcc,$(CC))
STUB_CFLAGS ?= -Os -fno-asynchronous-unwind-tables -fno-pie
STUB_LDFLAGS ?= -static -no-pie -s -Wl,--gc-sections,-z,noseparate-code,-z,norelro,--build-id=none
ARM64_CC ?= aarch64-linux-gnu-gcc
FOR_ARM64 = --no-print-directory BUILD=$(BUILD)/arm64 STUB_CC=$(ARM64_CC)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla
COMMON = -std=gnu11 -D_GNU_SOURCE -I. -I$(GENERATED) -ffunction-sections -fdata-sections
COMPILE = $(COMMON) $(WARNINGS) $(STRICT) $(CPPFLAGS) -MMD -MP
# Loading shared libraries would cost as much as compiling a policy does, so they are linked in
# where their archives are installed. STATIC= turns that off.
archive = $(wildcard $(shell $(CC) -print-file-name=lib$1.a))
STATIC ?= $(if $(and $(call archive,c),$(call archive,elf),$(call archive,z),$(call archive,jansson)),-static-pie)
# One static libelf needs compiler/resolve/libelf_repair.c, so our archive comes again after it.
LIBRARIES = -ljansson -lelf $(if $(STATIC),$(BUILD)/libbulle.a -lz $(if $(call archive,zstd),-lzstd))
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections

GENERATED ?= $(BUILD)/generated
PROFILES = $(sort $(wildcard profiles/*.toml))
PARSERS = $(patsubst %.y,$(GENERATED)/%.c,$(wildcard grammar/*/parser.y))
LEXERS = $(patsubst %.re,$(GENERATED)/%.c,$(wildcard grammar/*/lexer.re))
GRAMMARS = $(PARSERS) $(LEXERS) $(GENERATED)/stub/supervisor/request.c
GENERATED_SOURCES = $(PARSERS) $(LEXERS) $(GENERATED)/profiles.c $(FILTERS)
FILTERS = $(GENERATED)/filters.c

GENERATOR_SOURCES = compiler/emit/filter_generator.c compiler/emit/filter_rules.c
MACHINE_SOURCES = $(addprefix stub/supervisor/,delegation.c machine.c userns.c)
SHARED_SOURCES = $(addprefix stub/,abi.c beneath.c blob.c blob_file.c format.c gaps.c names.c places.c sha256.c) \
	stub/supervisor/hosts.c $(MACHINE_SOURCES)
LIBRARY_SOURCES = $(filter-out $(GENERATOR_SOURCES),$(wildcard grammar/*/*.c compiler/*/*.c)) \
	$(addprefix compiler/,compile.c depfile.c link.c) $(SHARED_SOURCES)
STUB_SOURCES = $(filter-out stub/darwin.c,$(wildcard stub/*.c))
DARWIN_STUB_SOURCES = $(filter-out $(addprefix stub/,abi.c gaps.c handoff.c landlock.c linux.c),$(wildcard stub/*.c))
SUPERVISOR_SOURCES = $(filter-out stub/main.c,$(STUB_SOURCES)) $(wildcard stub/supervisor/*.c)

LIBRARY_OBJECTS = $(LIBRARY_SOURCES:%.c=$(BUILD)/objects/%.o) \
	$(GENERATED_SOURCES:$(GENERATED)/%.c=$(BUILD)/objects/generated/%.o)
STUB_OBJECTS = $(STUB_SOURCES:%.c=$(BUILD)/runtime/%.o)
SUPERVISOR_OBJECTS = $(SUPERVISOR_SOURCES:%.c=$(BUILD)/runtime/%.o) $(BUILD)/runtime/request.o
PROGRAMS = $(addprefix $(BUILD)/,bulle bullec bulle-exec bulle-supervisor)

# A Mac has no supervisor, ELF, seccomp or static executables, and its linker is not GNU's.
SYSTEM ?= $(shell uname -s)
ifeq ($(SYSTEM),Darwin)
STUB_CC = $(CC)
STUB_CFLAGS = -Os
STUB_LDFLAGS = -Wl,-dead_strip
STUB_SOURCES = $(DARWIN_STUB_SOURCES)
# Clang objects to these in bison's output and in sums of enumerators.
WARNINGS += -Wno-unused-but-set-variable -Wno-enum-enum-conversion -Wno-unknown-warning-option
STATIC =
FILTERS =
MACHINE_SOURCES =
LIBRARIES = -ljansson
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,-dead_strip
PROGRAMS = $(addprefix $(BUILD)/,bulle bullec bulle-exec)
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

$(GENERATED)/profiles.c: compiler/source/embed.sh $(PROFILES) profiles
	@mkdir -p $(@D)
	sh $< $(PROFILES) >$@

$(GENERATED)/filters.c: $(GENERATOR_SOURCES) compiler/emit/filter_rules.h compiler/emit/filters.h
	@mkdir -p $(@D)
	$(BUILD_CC) $(COMMON) $(WARNINGS) $(STRICT) -o $(BUILD)/filter-generator $(GENERATOR_SOURCES) -lseccomp
	$(BUILD)/filter-generator >$@

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -fPIE $(CFLAGS) -c -o $@ $<

$(BUILD)/objects/generated/%.o: $(GENERATED)/%.c | $(PARSERS)
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -fPIE $(CFLAGS) -c -o $@ $<

$(BUILD)/libbulle.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bulle $(BUILD)/bullec: $(BUILD)/%: $(BUILD)/objects/compiler/%.o $(BUILD)/libbulle.a
	$(LINK) $(STATIC) -o $@ $^ $(LIBRARIES)

# The checksum is the only part of the stub where speed is worth size.
$(BUILD)/runtime/stub/sha256.o: STUB_CFLAGS += -O2
$(BUILD)/runtime/%.o: %.c
	@mkdir -p $(@D)
	$(STUB_CC) $(COMPILE) $(STUB_CFLAGS) -c -o $@ $<

$(BUILD)/runtime/request.o: $(GENERATED)/stub/supervisor/request.c
	@mkdir -p $(@D)
	$(STUB_CC) $(COMPILE) $(STUB_CFLAGS) -c -o $@ $<

$(BUILD)/bulle-exec: $(STUB_OBJECTS)
$(BUILD)/bulle-supervisor: $(SUPERVISOR_OBJECTS)
$(BUILD)/bulle-exec $(BUILD)/bulle-supervisor:
	$(STUB_CC) $(STUB_LDFLAGS) -o $@ $^

# What an arm64 machine needs to run blobs. The compiler, with its libraries, stays on this one.
arm64:
	@$(MAKE) $(FOR_ARM64) $(addprefix $(BUILD)/arm64/,bulle-exec bulle-supervisor)

clean:
	rm -rf $(BUILD)

# Installing and packaging. Archives and packages go to build/dist/.

VERSION = $(shell sed -n 's/^.define BULLE_VERSION "\(.*\)"/\1/p' stub/status.h)
SHARE = $(DESTDIR)$(PREFIX)/share
RUNTIME_PROGRAMS = $(filter %-exec %-supervisor,$(PROGRAMS))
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
APPARMOR = $(SHARE)/doc/bulle/bulle.apparmor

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
	$(call install_file,644,man/bulle.apparmor,$(APPARMOR))

install-compiler: all
	$(foreach program,$(COMPILER_PROGRAMS),$(call install_file,755,$(program),$(call program_path,$(program))))
	$(foreach page,$(filter-out $(RUNTIME_MANUAL),$(MANUAL)),$(call install_file,644,$(page),$(call manual_path,$(page))))
	$(foreach script,$(COMPLETIONS),$(call install_completion,$(script),$(call completion_path,$(script))))

uninstall:
	rm -f $(foreach program,$(PROGRAMS),"$(call program_path,$(program))")
	rm -f $(foreach page,$(MANUAL),"$(call manual_path,$(page))") "$(APPARMOR)"
	rm -f $(foreach script,$(COMPLETIONS),"$(call completion_path,$(script))")

dist: $(GRAMMARS)
	@.ci/packaging/archive source $(VERSION) $(BUILD)/dist $(GENERATED) \
		$(patsubst $(GENERATED)/%,%,$(GRAMMARS) $(PARSERS:.c=.h))

bindist deb: all
	@MAKE='$(MAKE)' .ci/packaging/archive $@ $(VERSION) $(BUILD)/dist

include tests/tests.mk
-include $(shell find $(BUILD)/objects $(BUILD)/runtime -name '*.d' 2>/dev/null)
