# Installing and packaging. Included by the Makefile. Archives and packages go to build/dist/.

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
	@packaging/archive source $(VERSION) $(BUILD)/dist $(GENERATED) \
		$(patsubst $(GENERATED)/%,%,$(GRAMMARS) $(PARSERS:.c=.h))

bindist deb: all
	@MAKE='$(MAKE)' packaging/archive $@ $(VERSION) $(BUILD)/dist
