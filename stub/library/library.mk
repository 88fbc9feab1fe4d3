# libbulle and its Python module. Included by the Makefile.

CLIENT_SOURCES = $(filter-out stub/library/programs_%,$(wildcard stub/library/*.c)) \
	$(wildcard stub/system/launcher/*.c)
CLIENT_OBJECTS = $(patsubst %.c,$(BUILD)/library/%.o,$(CLIENT_SOURCES) stub/system/files.c \
	$(addprefix stub/blob/,format.c places.c sha256.c))
CLIENT_FLAGS = -fPIC -fvisibility=hidden $(CFLAGS)
PYTHON_FILES = $(wildcard stub/library/python/bulle/*.py) stub/library/python/bulle/py.typed

all: $(addprefix $(BUILD)/,libbulle.so.1 libbulle.so libbulle.a python/bulle/libbulle.so.1) \
	$(PYTHON_FILES:stub/library/%=$(BUILD)/%)

$(BUILD)/library/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CLIENT_FLAGS) -c -o $@ $<

$(BUILD)/libbulle.so.1: $(CLIENT_OBJECTS) $(BUILD)/library/stub/library/programs_shared.o
	$(LINK) -shared -Wl,-soname,libbulle.so.1,-z,defs -o $@ $^ -ldl

$(BUILD)/libbulle.so: | $(BUILD)/libbulle.so.1
	ln -sf libbulle.so.1 $@

# set_programs ARCHIVE DIRECTORY: has a static library look for the programs there.
set_programs = scratch=$$(mktemp -d) && \
	$(CC) $(COMMON) -fPIC -fvisibility=hidden -O2 -DBULLE_PROGRAMS='"$2"' -c -o "$$scratch/programs.o" \
		stub/library/programs_static.c && \
	$(AR) rcsD "$1" "$$scratch/programs.o" && rm -r "$$scratch"

# The rest is one object, so that the names which are not the API's can be made local.
$(BUILD)/libbulle.a: $(CLIENT_OBJECTS) stub/library/programs_static.c
	$(CC) -r -nostdlib -o $(BUILD)/library/bulle.o $(CLIENT_OBJECTS)
	objcopy --wildcard --keep-global-symbol='bulle_*' $(BUILD)/library/bulle.o
	rm -f $@
	$(AR) rcD $@ $(BUILD)/library/bulle.o
	$(call set_programs,$@,$(abspath $(BUILD)))

$(BUILD)/python/%: stub/library/python/%
	@mkdir -p $(@D)
	cp $< $@

# The module loads the library through this link, and so never by a search path.
$(BUILD)/python/bulle/libbulle.so.1: | $(BUILD)/libbulle.so.1
	@mkdir -p $(@D)
	ln -sf ../../libbulle.so.1 $@

# Installing.

# The first place below the prefix that this machine's Python searches, or else Debian's layout.
PYTHON_DIRECTORY ?= $(or $(shell python3 -c 'import site, sys; print(*[path for path in \
	site.getsitepackages() + [site.getusersitepackages()] if path.startswith(sys.argv[1])][:1])' \
	'$(PREFIX)/lib/' 2>/dev/null),$(PREFIX)/lib/python3/dist-packages)
PKG_CONFIG_PREFIX ?= $(PREFIX)
INSTALLED_LIB = $(DESTDIR)$(PREFIX)/lib
INSTALLED_HEADER = $(DESTDIR)$(PREFIX)/include/bulle.h
INSTALLED_MODULE = $(DESTDIR)$(PYTHON_DIRECTORY)/bulle
PYTHON_MANUAL = man/bulle-python.3
LIBRARY_MANUAL = $(wildcard man/*.3)

.PHONY: install-development install-library install-python uninstall-library
install: install-library install-development install-python
uninstall: uninstall-library

# The loader finds a library in /usr/local/lib only through its cache.
install-library: all
	$(call install_file,644,$(BUILD)/libbulle.so.1,$(INSTALLED_LIB)/libbulle.so.1)
	[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || PATH="$$PATH:/sbin" ldconfig || true

install-development: all
	$(call install_file,644,stub/library/bulle.h,$(INSTALLED_HEADER))
	$(call install_file,644,$(BUILD)/libbulle.a,$(INSTALLED_LIB)/libbulle.a)
	$(call set_programs,$(INSTALLED_LIB)/libbulle.a,$(PREFIX)/bin)
	ln -sf libbulle.so.1 "$(INSTALLED_LIB)/libbulle.so"
	umask 022 && mkdir -p "$(INSTALLED_LIB)/pkgconfig" && \
		printf '%s\n' 'prefix=$(PKG_CONFIG_PREFIX)' 'Name: bulle' 'Version: $(VERSION)' \
			'Description: Starts commands under a compiled sandbox policy' \
			'Cflags: -I"$${prefix}/include"' 'Libs: -L"$${prefix}/lib" -lbulle' \
			>"$(INSTALLED_LIB)/pkgconfig/bulle.pc"
	$(foreach page,$(filter-out $(PYTHON_MANUAL),$(LIBRARY_MANUAL)),$(call install_file,644,$(page),$(call manual_path,$(page))))

install-python: all
	umask 022 && mkdir -p "$(INSTALLED_MODULE)"
	install -m 644 $(PYTHON_FILES) "$(INSTALLED_MODULE)"
	ln -sfr "$(INSTALLED_LIB)/libbulle.so.1" "$(INSTALLED_MODULE)/libbulle.so.1"
	$(foreach page,$(filter $(PYTHON_MANUAL),$(LIBRARY_MANUAL)),$(call install_file,644,$(page),$(call manual_path,$(page))))

uninstall-library:
	rm -f "$(INSTALLED_HEADER)" $(foreach file,libbulle.so.1 libbulle.so libbulle.a pkgconfig/bulle.pc,"$(INSTALLED_LIB)/$(file)")
	rm -rf "$(INSTALLED_MODULE)"
	rm -f $(foreach page,$(LIBRARY_MANUAL),"$(call manual_path,$(page))")

-include $(CLIENT_OBJECTS:.o=.d) $(BUILD)/library/stub/library/programs_shared.d
