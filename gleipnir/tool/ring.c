#include "tool/ring.h"

#include "tool/amd64.h"
#include "tool/core_private.h"
#include "tool/descriptors.h"
#include "tool/family.h"
#include "tool/shared_memory.h"

/* Small enough to stay in the first-level cache. */
enum {
    SCRATCH_BYTES = 8 * 1024
};

enum {
    STRIDE_BYTES = 2048
};

/* Shared memory is mapped over this. */
static Ring ring_pages;
Ring *const ring = &ring_pages;
static Int recorder_socket = NO_RECORDER;
static Bool discarding;
static ULong discarded_bytes;
static Word64 scratch[(SCRATCH_BYTES + MAX_RECORD_BYTES) / sizeof(Word64) + 1];

static void print_warning(void)
{
    if (!ring->has_warning)
        return;
    VG_(umsg)("%s", ring->warning);
    ring->has_warning = False;
}

static void print_log(void)
{
    print_warning();
    if (ring->log[0])
        VG_(umsg)("%s", ring->log);
    ring->log[0] = '\0';
}

__attribute__((noreturn)) static void die_without_recorder(void)
{
    if (!ring->log[0])
        VG_(umsg)("Gleipnir: " RECORDER_NAME " has died, so the trace is cut short.\n");
    print_log();
    family_fail();
}

/* A failure shows at the next wait. */
static void send_bytes(const void *bytes, SizeT size, void *control, SizeT control_size)
{
    struct vki_iovec data = {(void *)bytes, size};
    struct vki_msghdr message = {NULL, 0, &data, 1, control, control_size, 0};
    while (amd64_syscall(__NR_sendmsg, recorder_socket, (UWord)&message, VKI_MSG_NOSIGNAL, 0) ==
           -VKI_EINTR)
        continue;
}

void ring_send_descriptor(Int descriptor)
{
    struct {
        struct vki_cmsghdr header;
        Int descriptor;
    } control = {{sizeof(struct vki_cmsghdr) + sizeof(Int), VKI_SOL_SOCKET, VKI_SCM_RIGHTS},
                 descriptor};
    send_bytes("", 1, &control, sizeof control);
}

static void wait_until_pending_at_most(UInt segments)
{
    while (ring->tool.segments - ring->recorder.segments > segments) {
        ring->tool.asleep = True;
        if (ring->tool.segments - ring->recorder.segments <= segments)
            break;
        HChar bells[64];
        Int count = VG_(read)(recorder_socket, bells, sizeof bells);
        /* A recorder that has finished answers, then exits. */
        if (count <= 0 && count != -VKI_EINTR && ring->tool.segments != ring->recorder.segments)
            die_without_recorder();
    }
    ring->tool.asleep = False;
}

static Addr segment_start(void)
{
    return (Addr)ring->segments[ring->tool.segments % SEGMENT_COUNT];
}

static uint64_t *ring_cursor(void)
{
    return discarding ? &ring->parked_cursor : &ring->cursor;
}

static Addr segment_limit(void)
{
    return segment_start() + SEGMENT_BYTES - MAX_RECORD_BYTES;
}

/* The recorder's processor holds the ring's lines. Left to the stores, they come back one by one,
 * which on some machines doubles the program's time; so a stride ahead they are claimed together.
 */
static void set_limit(void)
{
    if (discarding) {
        ring->limit = (Addr)scratch + SCRATCH_BYTES;
        return;
    }
    Addr ahead = ring->cursor + STRIDE_BYTES;
    ring->limit = VG_MIN(ahead, segment_limit());
    for (UInt offset = 0; offset < STRIDE_BYTES; offset += CACHE_LINE_BYTES)
        amd64_prefetch_for_writing(ahead + offset);
}

void ring_flush(void)
{
    if (*ring_cursor() == segment_start())
        return;
    Bool awaits_descriptor = descriptor_settle();
    ring->lengths[ring->tool.segments % SEGMENT_COUNT] = *ring_cursor() - segment_start();
    if (recorder_socket != NO_RECORDER)
        ring->tool.segments++;
    if (ring->recorder.asleep) {
        ring->recorder.asleep = False;
        send_bytes("", 1, NULL, 0);
    }
    wait_until_pending_at_most(SEGMENT_COUNT - 1);
    print_warning();
    *ring_cursor() = segment_start();
    set_limit();
    if (awaits_descriptor)
        descriptor_try_again();
}

const Answer *ring_ask(void)
{
    ring_flush();
    wait_until_pending_at_most(0);
    print_log();
    return &ring->answer;
}

void ring_make_room(void)
{
    if (discarding) {
        ring->cursor = (Addr)scratch;
        discarded_bytes += SCRATCH_BYTES;
    } else if (ring->cursor <= segment_limit()) {
        set_limit();
    } else {
        amd64_syscall(__NR_getcpu, (UWord)&ring->tool_processor, 0, 0, 0);
        ring_flush();
    }
}

void ring_set_discarding(Bool now)
{
    if (now == discarding)
        return;
    discarding = now;
    if (now) {
        ring->parked_cursor = ring->cursor;
        discarded_bytes = 0;
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* a SIGKILL may fall between any two stores */
    ring->cursor = now ? (Addr)scratch : ring->parked_cursor;
    set_limit();
}

ULong ring_discarded_bytes(void)
{
    return discarded_bytes;
}

void *ring_begin_event(UInt kind, SizeT size)
{
    UInt padded = event_padded_size(size);
    tl_assert(sizeof(Event) + size <= SEGMENT_BYTES);
    if (*ring_cursor() + sizeof(Event) + padded > segment_start() + SEGMENT_BYTES)
        ring_flush();
    Event *event = (Event *)*ring_cursor();
    *event = (Event){0, kind, padded};
    VG_(memset)((UChar *)(event + 1) + size, 0, padded - size);
    return event + 1;
}

void ring_end_event(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *ring_cursor() += sizeof(Event) + ((const Event *)*ring_cursor())->size;
}

void ring_send(UInt kind, const void *payload, SizeT size)
{
    VG_(memcpy)(ring_begin_event(kind, size), payload, size);
    ring_end_event();
}

void ring_send_with_text(UInt kind, const void *head, SizeT head_size, const HChar *text)
{
    HChar *payload = ring_begin_event(kind, head_size + VG_(strlen)(text) + 1);
    VG_(memcpy)(payload, head, head_size);
    VG_(strcpy)(payload + head_size, text);
    ring_end_event();
}

Bool ring_has_recorder(void)
{
    return recorder_socket != NO_RECORDER;
}

void ring_connect(Int socket)
{
    if (recorder_socket != NO_RECORDER)
        VG_(close)(recorder_socket);
    recorder_socket = socket == NO_RECORDER ? socket : VG_(safe_fd)(socket);
    Int id = shared_memory_create(ring, sizeof *ring);
    ring->tool_address = (Addr)ring;
    ring->tool_processor = -1;
    ring->cursor = (Addr)scratch;
    *ring_cursor() = segment_start();
    set_limit();
    if (socket != NO_RECORDER)
        send_bytes(&id, sizeof id, NULL, 0);
    else /* to any other question, this says that there is nothing */
        ring->answer.caller.is_final = True;
}
