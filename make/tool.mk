# The Valgrind tool: a static program without libc, linked at Valgrind's load address.
# It has rules of its own because Automake's would add the user's CFLAGS and LDFLAGS, and most
# hardening, profiling and sanitizer flags need a libc.

tool = libexec/gleipnir/gleipnir-amd64-linux
tool_wrapped_symbols = $(srcdir)/gleipnir/tool/wrapped-symbols
tool_objects = $(patsubst %.c,%.tool.o,$(filter %.c,$(tool_sources)))

tool_flags = $(DEFS) $(project_cppflags) $(call as_system_headers,$(VALGRIND_CFLAGS)) \
	-DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1 \
	$(language_flags) $(TOOL_CFLAGS) \
	-U_FORTIFY_SOURCE -fno-builtin -fno-pie -fno-stack-protector -fno-strict-aliasing
tool_link_flags = -static -no-pie -nodefaultlibs -nostartfiles -u _start \
	-Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) -Wl,--build-id=none -Wl,@$(tool_wrapped_symbols)

pkglibexec_SCRIPTS = $(tool)
EXTRA_DIST += $(tool_sources) gleipnir/tool/wrapped-symbols
CLEANFILES += $(tool) $(tool_objects) $(tool_objects:.o=.d)

%.tool.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(CC) $(tool_flags) -MD -MP -c -o $@ $<

$(tool): $(tool_objects) $(tool_wrapped_symbols) $(VALGRIND_ARCHIVES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(TOOL_CFLAGS) $(tool_link_flags) -o $@ $(tool_objects) \
		-Wl,--start-group $(VALGRIND_ARCHIVES) -lgcc -Wl,--end-group

-include $(tool_objects:.o=.d)
