# The end-to-end tests compile their programs themselves, so there is nothing to build.
EXTRA_DIST += tests/fixtures tests/heap tests/helpers.bash tests/programs tests/support \
	tests/accesses.bats tests/bad_input.bats tests/example.bats tests/faults.bats \
	tests/frames.bats tests/layouts.bats tests/libraries.bats \
	tests/markers.bats tests/names.bats tests/output.bats tests/processes \
	tests/single_step.bats tests/start.bats
