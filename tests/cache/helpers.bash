# What the tests of the cache analyses share.

load ../cli/helpers
