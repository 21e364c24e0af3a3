/* What is packed or spilled comes back, and what is regular takes almost no room. */
#include "analysis/packing.h"
#include "analysis/spill.h"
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

/* Random bytes do not compress, and equal ones do. */
static GBytes *random_item(GRand *random, bool compresses)
{
    size_t size = 1 + random_below(random, MAX_SPILL_ITEM >> random_below(random, 8));
    uint8_t *bytes = memset(g_malloc(size), (int)random_below(random, 256), size);
    for (size_t i = 0; !compresses && i < size; i++)
        bytes[i] = g_rand_int(random);
    return g_bytes_new_take(bytes, size);
}

static void assert_pops(Spill *spill, SpillQueue *queue, GQueue *model)
{
    g_autoptr(GBytes) expected = g_queue_pop_head(model);
    Bytes item = spill_pop(spill, queue);
    assert_int_equal(item.size, expected ? g_bytes_get_size(expected) : 0);
    if (expected)
        assert_memory_equal(item.data, g_bytes_get_data(expected, NULL), item.size);
}

/* In each round the file grows to some megabytes, and is then emptied. */
static void spilled_queues_equal_plain_ones(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Spill *spill = spill_new();
    SpillQueue queues[3] = {0};
    GQueue models[G_N_ELEMENTS(queues)] = {0};
    for (unsigned round = 0; round < 4; round++) {
        for (unsigned step = 0; step < 1000; step++) {
            unsigned i = random_below(random, G_N_ELEMENTS(queues));
            GBytes *item = random_item(random, round % 2 || i == 0);
            spill_push(spill, &queues[i], g_bytes_get_data(item, NULL), g_bytes_get_size(item));
            g_queue_push_tail(&models[i], item);
            i = random_below(random, 2 * G_N_ELEMENTS(queues));
            if (i < G_N_ELEMENTS(queues))
                assert_pops(spill, &queues[i], &models[i]);
        }
        for (unsigned i = 0; i < G_N_ELEMENTS(queues); i++)
            for (unsigned left = models[i].length + 1; left; left--)
                assert_pops(spill, &queues[i], &models[i]);
    }
    assert_true(spill_check(spill, NULL));
    for (unsigned i = 0; i < G_N_ELEMENTS(queues); i++)
        spill_queue_deinit(&queues[i]);
    spill_free(spill);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_references_come_back),
        cmocka_unit_test(the_worst_case_fits),
        cmocka_unit_test(arrays_and_fields_take_no_room),
        cmocka_unit_test(spilled_queues_equal_plain_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
