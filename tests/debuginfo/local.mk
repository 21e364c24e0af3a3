check_PROGRAMS += tests/debuginfo/describe
tests_debuginfo_describe_SOURCES = tests/debuginfo/describe.c
tests_debuginfo_describe_LDADD = libgleipnir-core.la

check_PROGRAMS += tests/debuginfo/corrupt
tests_debuginfo_corrupt_SOURCES = tests/debuginfo/corrupt.c
tests_debuginfo_corrupt_LDADD = libgleipnir-core.la

check_PROGRAMS += tests/debuginfo/fault
tests_debuginfo_fault_SOURCES = tests/debuginfo/fault.c
tests_debuginfo_fault_LDADD = libgleipnir-core.la

EXTRA_DIST += tests/debuginfo/programs tests/debuginfo/describe.bash \
	tests/debuginfo/damage.bats tests/debuginfo/layouts.bats tests/debuginfo/names.bats \
	tests/debuginfo/pointers.bats
