# libbulle. Included by the Makefile.

CLIENT_SOURCES = $(wildcard stub/library/*.c stub/system/launcher/*.c) stub/system/files.c \
	$(addprefix stub/blob/,format.c places.c sha256.c)
CLIENT_OBJECTS = $(CLIENT_SOURCES:%.c=$(BUILD)/library/%.o)
CLIENT_COMPILE = $(CC) $(COMPILE) -fPIC -fvisibility=hidden $(CFLAGS) -DBULLE_PROGRAMS='"$(PREFIX)/bin"'
LIBRARY_FILES = $(addprefix $(BUILD)/,libbulle.so.1 libbulle.so libbulle.a)

all: $(LIBRARY_FILES)

$(BUILD)/library/%.o: %.c
	@mkdir -p $(@D)
	$(CLIENT_COMPILE) -c -o $@ $<

# The static library has no place of its own to find the programs from, so it is told the prefix.
$(BUILD)/library/prefix: always
	@mkdir -p $(@D)
	@echo '$(PREFIX)' | cmp -s - $@ || echo '$(PREFIX)' >$@

.PHONY: always
$(BUILD)/library/stub/library/sandbox.o: $(BUILD)/library/prefix

$(BUILD)/library/shared_sandbox.o: stub/library/sandbox.c $(BUILD)/library/prefix
	$(CLIENT_COMPILE) -DBULLE_SHARED -c -o $@ $<

$(BUILD)/libbulle.so.1: $(filter-out %/sandbox.o,$(CLIENT_OBJECTS)) $(BUILD)/library/shared_sandbox.o
	$(LINK) -shared -Wl,-soname,libbulle.so.1,-z,defs -o $@ $^ -ldl

$(BUILD)/libbulle.so: $(BUILD)/libbulle.so.1
	ln -sf libbulle.so.1 $@

# One object, so that the names which are not the API's can be made local.
$(BUILD)/libbulle.a: $(CLIENT_OBJECTS)
	$(CC) -r -nostdlib -o $(BUILD)/library/bulle.o $^
	objcopy --localize-hidden $(BUILD)/library/bulle.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/library/bulle.o

-include $(CLIENT_OBJECTS:.o=.d) $(BUILD)/library/shared_sandbox.d
