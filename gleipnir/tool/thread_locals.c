/* A library's block lies either at a fixed distance below every thread pointer, or wherever
 * __tls_get_addr allocated it when the thread first asked. The loader's list of libraries says
 * which, and the thread's vector of blocks (the DTV) says where. */
#include "tool/thread_locals.h"

#include <elf.h>

#include "pub_tool_debuginfo.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/ring.h"
#include "tool/tracing.h"

enum {
    MAX_LIBRARIES = 4096,
    MAX_LINK_MAP_BYTES = 2048,
    DTV_ENTRY_BYTES = 16,
};

/* The public start of struct link_map. */
typedef struct {
    Addr bias;
    Addr name;
    Addr dynamic;
    Addr next;
} LinkMap;

/* Consecutive fields of its private part. Where they start differs between releases, so they are
 * found by the first three, which repeat the library's program header. */
typedef struct {
    Addr image;
    UWord image_size;
    UWord size;
    UWord alignment;
    UWord first_byte;
    Word distance; /* below the thread pointer, if positive */
    UWord module;
} TlsFields;

typedef struct {
    Addr dynamic; /* an address in the library */
    TlsFields tls;
    Addr *blocks; /* by thread, as announced */
} Library;

static XArray *libraries;
static Bool list_is_stale;

void thread_locals_note_loader(void)
{
    list_is_stale = True;
}

static Bool find_segment(Addr headers, UWord count, UInt type, Elf64_Phdr *segment)
{
    for (UWord i = 0; i < count; i++)
        if (amd64_read_memory(headers + i * sizeof *segment, segment, sizeof *segment) &&
            segment->p_type == type)
            return True;
    return False;
}

/* The program's own entry, as a debugger finds it. */
static Addr first_link_map(void)
{
    Addr headers = program_auxiliary_value(AT_PHDR);
    UWord count = program_auxiliary_value(AT_PHNUM);
    Elf64_Phdr self;
    Elf64_Phdr dynamic;
    if (!find_segment(headers, count, PT_PHDR, &self) ||
        !find_segment(headers, count, PT_DYNAMIC, &dynamic))
        return 0;
    Addr first = 0;
    Elf64_Dyn entry;
    for (Addr at = headers - self.p_vaddr + dynamic.p_vaddr;
         amd64_read_memory(at, &entry, sizeof entry) && entry.d_tag != DT_NULL; at += sizeof entry)
        if (entry.d_tag == DT_DEBUG)
            amd64_read_memory(entry.d_un.d_ptr + sizeof(Addr), &first, sizeof first);
    return first;
}

static Bool read_tls_fields(Addr at, const LinkMap *map, TlsFields *tls)
{
    Elf64_Ehdr file;
    Elf64_Phdr segment;
    if (!amd64_read_memory(map->bias, &file, sizeof file) ||
        VG_(memcmp)(file.e_ident, ELFMAG, SELFMAG) != 0 ||
        !find_segment(map->bias + file.e_phoff, file.e_phnum, PT_TLS, &segment))
        return False;
    for (Addr end = at + MAX_LINK_MAP_BYTES; at < end && amd64_read_memory(at, tls, sizeof *tls);
         at += sizeof(Addr))
        if (tls->image == map->bias + segment.p_vaddr && tls->image_size == segment.p_filesz &&
            tls->size == segment.p_memsz)
            return True;
    return False;
}

static Word library_count(void)
{
    return libraries ? VG_(sizeXA)(libraries) : 0;
}

static void announce(Library *library, ThreadId tid, Addr block)
{
    Addr old = library->blocks[tid];
    if (old == block)
        return;
    if (old)
        RING_SEND(EVENT_THREAD_BLOCK, ThreadBlockEvent, 0, {old, old + library->tls.size});
    if (block)
        RING_SEND(EVENT_THREAD_BLOCK, ThreadBlockEvent, library->dynamic,
                  {block, block + library->tls.size});
    library->blocks[tid] = block;
}

static void note_library(Addr dynamic, const TlsFields *tls)
{
    for (Word i = 0; i < library_count(); i++) {
        Library *library = VG_(indexXA)(libraries, i);
        if (library->dynamic == dynamic) {
            library->tls = *tls;
            return;
        }
    }
    if (!libraries)
        libraries = VG_(newXA)(VG_(malloc), "gleipnir.libraries", VG_(free), sizeof(Library));
    Addr *blocks = VG_(calloc)("gleipnir.blocks", VG_N_THREADS, sizeof *blocks);
    VG_(addToXA)(libraries, &(Library){dynamic, *tls, blocks});
}

static void read_list(void)
{
    list_is_stale = False;
    Addr at = first_link_map();
    LinkMap map;
    for (UInt i = 0; i < MAX_LIBRARIES && amd64_read_memory(at, &map, sizeof map); i++) {
        TlsFields tls;
        /* The program's own block needs no announcement. */
        if (i > 0 && read_tls_fields(at, &map, &tls))
            note_library(map.dynamic, &tls);
        at = map.next;
    }
}

void thread_locals_note_unmap(Addr start, SizeT size)
{
    for (Word i = library_count(); i-- > 0;) {
        Library *library = VG_(indexXA)(libraries, i);
        if (library->dynamic - start >= size)
            continue;
        for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
            announce(library, tid, 0);
        VG_(free)(library->blocks);
        VG_(removeIndexXA)(libraries, i);
    }
}

void thread_locals_update(ThreadId tid, Addr thread_pointer)
{
    if (!thread_pointer)
        return;
    if (list_is_stale)
        read_list();
    for (Word i = 0; i < library_count(); i++) {
        Library *library = VG_(indexXA)(libraries, i);
        if (library->tls.distance > 0)
            announce(library, tid, thread_pointer - library->tls.distance);
    }
}

void thread_locals_end_thread(ThreadId tid)
{
    for (Word i = 0; i < library_count(); i++)
        announce(VG_(indexXA)(libraries, i), tid, 0);
}

/* The DTV may still hold blocks of unloaded libraries, so only the one just asked for is taken. */
static void after_allocation(Addr variable)
{
    ThreadId tid = VG_(get_running_tid)();
    Addr dtv = 0;
    amd64_read_memory(amd64_read_register(tid, GUEST_OFFSET(FS_CONST)) + sizeof(Addr), &dtv,
                      sizeof dtv);
    for (Word i = 0; i < library_count(); i++) {
        Library *library = VG_(indexXA)(libraries, i);
        Addr block = library->blocks[tid];
        if (!block)
            amd64_read_memory(dtv + library->tls.module * DTV_ENTRY_BYTES, &block, sizeof block);
        if (variable - block < library->tls.size)
            announce(library, tid, block);
    }
}

void thread_locals_watch(IRSB *out, const IRSB *in, Addr pc)
{
    const HChar *name;
    /* Only the slow path of __tls_get_addr makes a frame. */
    if (in->jumpkind != Ijk_Ret || !amd64_leaves_frame(pc) ||
        !VG_(get_fnname)(VG_(current_DiEpoch)(), pc, &name) || !VG_STREQ(name, "__tls_get_addr"))
        return;
    IRExpr *variable = ir_get(out, GUEST_OFFSET(RAX));
    addStmtToIRSB(out, IRStmt_Dirty(IR_CALL(after_allocation, mkIRExprVec_1(variable))));
}
