check_PROGRAMS += tests/debuginfo/describe
tests_debuginfo_describe_SOURCES = tests/debuginfo/describe.c
tests_debuginfo_describe_LDADD = libgleipnir-core.la
