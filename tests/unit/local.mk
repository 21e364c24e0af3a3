unit_tests = tests/unit/digits_test tests/unit/labels_test tests/unit/regions_test tests/unit/text_source_test
unit_tests += tests/unit/binary_test tests/unit/block_index_test
unit_tests += tests/unit/attribution_test tests/unit/held_code_test
unit_tests += tests/unit/what_if_test
unit_tests += tests/unit/validate_test
unit_tests += tests/unit/schedule_test
unit_tests += tests/unit/holding_test
unit_tests += tests/unit/cache_plan_test
unit_tests += tests/unit/cpi_test
unit_tests += tests/unit/reuse_test
unit_tests += tests/unit/placement_test
unit_tests += tests/unit/timeline_test
unit_tests += tests/unit/sampling_test
unit_tests += tests/unit/hierarchy_test
check_PROGRAMS += $(unit_tests)
EXTRA_DIST += tests/unit/random_type.h tests/unit/unit.h
EXTRA_DIST += tests/unit/plain_hierarchy.h tests/unit/unit.h

# Each is built from the one file of its name.
LDADD = libgleipnir-core.la $(CMOCKA_LIBS)
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
