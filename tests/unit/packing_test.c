/* What is packed comes back, and what is regular takes almost no room. */
#include "analysis/packing.h"

#include <stdbool.h>

#include "unit.h"

typedef struct {
    RunPacker *packer;
    RunUnpacker *unpacker;
    bool has_offsets;
    size_t count;
    Reference references[MAX_PACKED_REFERENCES];
    uint64_t offsets[MAX_PACKED_REFERENCES];
} Trip;

static Trip *trip_new(bool has_offsets)
{
    Trip *trip = g_new(Trip, 1);
    *trip = (Trip){run_packer_new(), run_unpacker_new(), .has_offsets = has_offsets};
    return trip;
}

static void trip_free(Trip *trip)
{
    g_free(trip->packer);
    g_free(trip->unpacker);
    g_free(trip);
}

static void add(Trip *trip, uint32_t owner, uint64_t address, uint64_t base)
{
    trip->offsets[trip->count] = address - base;
    trip->references[trip->count++] = (Reference){address, owner, .size = 8, .count = 1};
}

/* Returns the packed size of what was added. */
static size_t there_and_back(Trip *trip)
{
    static uint8_t packed[2 * MAX_PACKED_BYTES];
    static Reference references[MAX_PACKED_REFERENCES];
    static uint64_t offsets[MAX_PACKED_REFERENCES];
    size_t size = pack_references(trip->packer, packed, trip->references,
                                  trip->has_offsets ? trip->offsets : NULL, trip->count);
    assert_in_range(size, 1, MAX_PACKED_BYTES);
    g_autofree uint8_t *exact = g_memdup2(packed, size);
    unpack_references(trip->unpacker, exact, references, trip->has_offsets ? offsets : NULL,
                      trip->count);
    assert_memory_equal(references, trip->references, trip->count * sizeof *references);
    if (trip->has_offsets)
        assert_memory_equal(offsets, trip->offsets, trip->count * sizeof *offsets);
    trip->count = 0;
    return size;
}

/* Loops of steps that stride, follow the step before, or jump, with surprises at some rate. */
static void any_references_come_back(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Trip *trip = trip_new(seed % 2);
        uint32_t steps = 1 + random_below(random, 12), calm = 1U << random_below(random, 12);
        uint64_t stride = random_magnitude(random) * (seed % 3 - UINT64_C(1)), address = 0;
        for (uint64_t time = 0, end = 0; time < 8000; time++) {
            uint32_t step = time % steps, owner = step;
            if (!random_below(random, calm))
                owner += random_below(random, 4) << random_below(random, 30);
            if (!random_below(random, calm) || step == 8)
                address = random_magnitude(random);
            else
                address = step % 3 ? address + step : stride * time;
            add(trip, owner, address, random_below(random, calm) ? step : random_magnitude(random));
            if (time == end) {
                there_and_back(trip);
                end += MAX_PACKED_REFERENCES >> random_below(random, 12);
            }
        }
        trip_free(trip);
    }
}

static void the_worst_case_fits(void **state)
{
    (void)state;
    Trip *trip = trip_new(true);
    /* Each is a new owner in one of three slots, half the address space from its last access. */
    for (uint64_t i = 0; i < MAX_PACKED_REFERENCES; i++)
        add(trip, (i + 1) << 16 | (1 + i * i / 3 % 3), (i + 1) * 0x7654321076543211, i << 62);
    assert_true(there_and_back(trip) > MAX_PACKED_BYTES * 3 / 4);
    trip_free(trip);
}

/* Of four accesses to a random struct and four to arrays, only the first is a surprise: a count,
 * flags and three bytes of error. */
static void arrays_and_fields_take_no_room(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Trip *trip = trip_new(true);
    size_t size = 0, rounds = MAX_PACKED_REFERENCES / 8;
    for (uint64_t round = 0; round < 4 * rounds; round++) {
        uint64_t node = 0x1000000 + 48ULL * random_below(random, 100000);
        for (uint64_t i = 0; i < 4; i++) {
            add(trip, 2 * i, node + 8 * i, 0x1000000);
            add(trip, 2 * i + 1, (i + 1) << 32 | round * i, (i + 1) << 32);
        }
        if (trip->count == MAX_PACKED_REFERENCES)
            size = there_and_back(trip);
    }
    assert_in_range(size, 4 * rounds, 5 * rounds + 16);
    trip_free(trip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_references_come_back),
        cmocka_unit_test(the_worst_case_fits),
        cmocka_unit_test(arrays_and_fields_take_no_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
