# The installed reader library.

lib_LTLIBRARIES = libgleipnir.la
libgleipnir_la_SOURCES =
libgleipnir_la_LIBADD = libgleipnir-reader.la
# For -version-info, see "Updating library version information" in Libtool's manual.
libgleipnir_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/make/libgleipnir.map
EXTRA_libgleipnir_la_DEPENDENCIES = make/libgleipnir.map
EXTRA_DIST += make/libgleipnir.map

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gleipnir.pc
