noinst_LTLIBRARIES += libgleipnir-report.la
libgleipnir_report_la_LIBADD = $(JANSSON_LIBS)
libgleipnir_report_la_SOURCES = \
	gleipnir/report/contention.c \
	gleipnir/report/figures.c \
	gleipnir/report/figures.h \
	gleipnir/report/heat.c \
	gleipnir/report/history.c \
	gleipnir/report/layouts.c \
	gleipnir/report/observers.c \
	gleipnir/report/observers.h \
	gleipnir/report/ranks.c \
	gleipnir/report/report.c \
	gleipnir/report/report.h \
	gleipnir/report/sections.h \
	gleipnir/report/sources.c \
	gleipnir/report/totals.c

page_folder = $(srcdir)/gleipnir/report/page
# What the sections share, then the sections in the order of the page, then the start.
page_scripts = $(patsubst %,$(page_folder)/%.js, \
	model widgets charts heatmap \
	ranks overview table timeline phases addresses arrays layouts sets evictions curves sources \
	main)
comparison_scripts = $(patsubst %,$(page_folder)/%.js,model widgets charts comparison main)
EXTRA_DIST += gleipnir/report/page
joined_scripts = gleipnir/report/joined-report.js gleipnir/report/joined-comparison.js
CLEANFILES += gleipnir/report/joined-frame.html $(joined_scripts)

gleipnir/report/report.lo: gleipnir/report/joined-frame.html $(joined_scripts)
gleipnir/report/joined-report.js: $(page_scripts)
gleipnir/report/joined-comparison.js: $(comparison_scripts)
$(joined_scripts): Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(filter %.js,$^) >$@.part && mv $@.part $@

# Both pages share it. The command fills in the data and the scripts.
gleipnir/report/joined-frame.html: $(page_folder)/frame.html $(page_folder)/style.css \
		$(D3_SCRIPT) $(D3_LICENCE) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && while IFS= read -r line; do \
		case $$line in \
		@STYLE@) cat $(page_folder)/style.css ;; \
		@LICENCE@) sed 's/&/\&amp;/g; s/</\&lt;/g' $(D3_LICENCE) ;; \
		@LIBRARY@) sed '/^\/\/. sourceMappingURL/d' $(D3_SCRIPT) ;; \
		*) printf '%s\n' "$$line" ;; \
		esac || exit; \
	done <$< >$@.part && mv $@.part $@

# A release carries the chart library, where configure looks first.
dist-hook:
	$(MKDIR_P) $(distdir)/gleipnir/report/d3
	cp $(D3_SCRIPT) $(distdir)/gleipnir/report/d3/d3.min.js
	cp $(D3_LICENCE) $(distdir)/gleipnir/report/d3/copyright
