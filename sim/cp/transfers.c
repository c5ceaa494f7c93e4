/* Packets that move data: CP DMA, WRITE_DATA and COPY_DATA. */
#include "cp/processor.h"

#include <string.h>

#define DMA_IN_PFP BIT(0)
#define DMA_CACHE_POLICIES (BITS(14, 13) | BITS(26, 25))
#define DMA_DESTINATION BITS(21, 20)
#define DMA_SOURCE BITS(30, 29)
#define DMA_SYNC BIT(31)
#define DMA_RAW_WAIT BIT(30)
#define GFX6_DMA_IN_PFP BIT(27)

enum {
    DMA_MEMORY,
    DMA_GDS,
    DMA_DATA_OR_NOWHERE,
    DMA_L2
};
/* The field is wider, but Mesa's cp_dma_max_byte_count stops here. */
enum {
    GFX11_MAX_DMA_BYTES = 32767
};

#define COPY_SOURCE BITS(3, 0)
#define DATA_DESTINATION BITS(11, 8)
#define COPY_QWORD BIT(16)
#define DATA_CONFIRM BIT(20)
#define DATA_CACHE_POLICY BITS(26, 25)
#define DATA_IN_PFP BIT(30)

enum {
    SELECT_MEMORY = 1,
    SELECT_L2 = 2,
    SELECT_MEMORY_OR_IMMEDIATE = 5,
    SELECT_CLOCK = 9
};

struct dma {
    uint32_t control;
    uint64_t source; /* Or the dword to fill with. */
    uint64_t destination;
    uint32_t command;
};

enum route packet_route(const struct cp *cp)
{
    enum sim_generation generation = cp->chip->generation;
    return generation >= SIM_GFX9 && generation < SIM_GFX12 ? ROUTE_L2 : ROUTE_MEMORY;
}

/* On gfx12 the command processor works at system scope, whatever it is asked. */
static enum route l2_route(const struct cp *cp)
{
    return cp->chip->generation == SIM_GFX12 ? ROUTE_MEMORY : ROUTE_L2;
}

static uint32_t within_page(uint64_t address, uint64_t size)
{
    return (uint32_t)lesser(size, GPU_PAGE_BYTES - address % GPU_PAGE_BYTES);
}

static void *reach(struct cp *cp, struct access access, enum isa_access kind, uint64_t address,
                   uint32_t size)
{
    char why[ISA_MESSAGE_SIZE];
    access.kind = kind;
    void *bytes = access_span(cp, address & GPU_ADDRESS_MASK, size, access, why);
    if (!bytes)
        cp_report(cp, "%s", why);
    return bytes;
}

bool transfer_read(struct cp *cp, struct access access, uint64_t address, void *to, uint64_t size)
{
    for (uint64_t done = 0, step; done < size; done += step) {
        step = within_page(address + done, size - done);
        const void *from = reach(cp, access, ISA_READ, address + done, (uint32_t)step);
        if (!from)
            return false;
        memcpy((char *)to + done, from, step);
    }
    return true;
}

bool transfer_write(struct cp *cp, struct access access, uint64_t address, const void *from,
                    uint64_t size)
{
    for (uint64_t done = 0, step; done < size; done += step) {
        step = within_page(address + done, size - done);
        void *to = reach(cp, access, ISA_WRITE, address + done, (uint32_t)step);
        if (!to)
            return false;
        memcpy(to, (const char *)from + done, step);
    }
    return true;
}

static struct access dma_access(const struct cp *cp, uint32_t select)
{
    return (struct access){ .agent = AGENT_DMA,
                            .route = select == DMA_L2 ? l2_route(cp) : ROUTE_MEMORY };
}

/* Before gfx9 a prefetch is a copy onto itself, which needs memory that may be written. */
static bool prefetch(struct cp *cp, uint64_t address, uint32_t size, enum isa_access kind)
{
    const struct access access = { .agent = AGENT_DMA, .route = ROUTE_L2, .untracked = true };
    for (uint32_t done = 0, step; done < size; done += step) {
        step = within_page(address + done, size - done);
        if (!reach(cp, access, kind, address + done, step))
            return false;
    }
    return true;
}

static bool move_bytes(struct cp *cp, const struct dma *dma, uint32_t size)
{
    uint32_t source = field_of(dma->control, DMA_SOURCE);
    uint32_t destination = field_of(dma->control, DMA_DESTINATION);
    bool fills = source == DMA_DATA_OR_NOWHERE;
    if (destination == DMA_DATA_OR_NOWHERE)
        return prefetch(cp, dma->source, size, ISA_READ);
    if (!fills && dma->source == dma->destination)
        return prefetch(cp, dma->source, size, ISA_WRITE);
    if (fills && (dma->destination | size) % sizeof(uint32_t))
        return FAIL(cp, "a fill must cover whole dwords");
    if (!fills && dma->source < dma->destination + size && dma->destination < dma->source + size)
        return FAIL(cp, "source and destination overlap");

    uint32_t piece[GPU_PAGE_BYTES / sizeof(uint32_t)];
    for (size_t i = 0; fills && i < COUNT_OF(piece); i++)
        piece[i] = (uint32_t)dma->source;
    cp->last_dma = order_begin_operation(&cp->order, AGENT_DMA);
    for (uint32_t done = 0, step; done < size; done += step) {
        step = within_page(dma->destination + done, size - done);
        if (!fills && !transfer_read(cp, dma_access(cp, source), dma->source + done, piece, step))
            return false;
        if (!transfer_write(cp, dma_access(cp, destination), dma->destination + done, piece, step))
            return false;
    }
    return true;
}

static bool run_dma(struct cp *cp, const struct dma *dma)
{
    enum sim_generation generation = cp->chip->generation;
    uint32_t size_field = generation >= SIM_GFX9 ? BITS(25, 0) : BITS(20, 0);
    uint32_t unconfirmed = generation >= SIM_GFX9 ? BIT(31) : BIT(21);
    uint32_t size = field_of(dma->command, size_field);
    uint32_t source = field_of(dma->control, DMA_SOURCE);
    uint32_t destination = field_of(dma->control, DMA_DESTINATION);
    if (source == DMA_GDS || destination == DMA_GDS)
        return FAIL(cp, "GDS is not modelled");
    if ((generation < SIM_GFX9 && destination == DMA_DATA_OR_NOWHERE) ||
        (generation == SIM_GFX6 && (source == DMA_L2 || destination == DMA_L2)))
        return FAIL(cp, "this chip has no such source or destination");
    if (generation >= SIM_GFX11 && size > GFX11_MAX_DMA_BYTES)
        return FAIL(cp, "from gfx11 a transfer has at most %d bytes", GFX11_MAX_DMA_BYTES);
    if (size && (dma->control & DMA_SYNC) && (dma->command & unconfirmed))
        return FAIL(cp, "CP_SYNC cannot wait for writes that are not confirmed");
    if (!cp_expect_bits(cp, "the command", dma->command, size_field | unconfirmed | DMA_RAW_WAIT))
        return false;

    cp->dma_waits_for_dma = dma->command & DMA_RAW_WAIT;
    if (size && !move_bytes(cp, dma, size))
        return false;
    /* RADV never waits for CP DMA on gfx6, and works. */
    if ((dma->control & DMA_SYNC) || generation == SIM_GFX6)
        order_wait(&cp->order, AGENT_DMA, cp->order.now);
    return true;
}

bool run_dma_data(struct cp *cp, const struct packet *packet)
{
    const uint32_t *body = packet->body;
    const struct dma dma = { body[0], gpu_address(body[1], body[2]), gpu_address(body[3], body[4]),
                             body[5] };
    uint32_t known = DMA_CACHE_POLICIES | DMA_DESTINATION | DMA_SOURCE | DMA_SYNC;
    return cp_expect_bits(cp, "the control word", dma.control,
                          known | (cp_is_mec(cp) ? 0 : DMA_IN_PFP)) &&
           run_dma(cp, &dma);
}

bool run_cp_dma(struct cp *cp, const struct packet *packet)
{
    const uint32_t *body = packet->body;
    const struct dma dma = { body[1] & BITS(31, 16), gpu_address(body[0], body[1]),
                             gpu_address(body[2], body[3]), body[4] };
    return cp_expect_bits(cp, "the control word", dma.control,
                          DMA_DESTINATION | GFX6_DMA_IN_PFP | DMA_SOURCE | DMA_SYNC) &&
           run_dma(cp, &dma);
}

static struct access packet_access(const struct cp *cp, uint32_t select)
{
    return (struct access){ .agent = AGENT_PACKET,
                            .route = select == SELECT_L2 ? l2_route(cp) : packet_route(cp) };
}

/* `other_bits` are those of the control word that are not about the destination. */
static bool write_data(struct cp *cp, uint32_t other_bits, uint64_t address, const void *data,
                       uint32_t size)
{
    uint32_t control = cp->packet.body[0];
    uint32_t destination = field_of(control, DATA_DESTINATION);
    bool is_memory = destination == SELECT_MEMORY || destination == SELECT_L2 ||
                     (destination == SELECT_MEMORY_OR_IMMEDIATE && cp->chip->generation > SIM_GFX6);
    if (!is_memory)
        return FAIL(cp, "destination %u is not modelled", destination);
    /* The MEC has no PFP, but Mesa sends it this bit too. */
    uint32_t known = DATA_DESTINATION | DATA_CONFIRM | DATA_CACHE_POLICY | DATA_IN_PFP | other_bits;
    if (!cp_expect_bits(cp, "the control word", control, known) ||
        !cp_expect_aligned(cp, address, sizeof(uint32_t)) || !cp_close_window(cp))
        return false;
    /* A write that is not confirmed may land as late as the end of the pipe. */
    struct access access = packet_access(cp, destination);
    if (!(control & DATA_CONFIRM))
        access.agent = AGENT_END_OF_PIPE;
    order_begin_operation(&cp->order, access.agent);
    return transfer_write(cp, access, address, data, size);
}

bool run_write_data(struct cp *cp, const struct packet *packet)
{
    enum {
        DWORDS_BEFORE_DATA = 3
    };
    if (packet->count <= DWORDS_BEFORE_DATA)
        return FAIL(cp, "it holds no data");
    return write_data(cp, 0, gpu_address(packet->body[1], packet->body[2]),
                      packet->body + DWORDS_BEFORE_DATA,
                      (packet->count - DWORDS_BEFORE_DATA) * (uint32_t)sizeof(uint32_t));
}

bool run_copy_data(struct cp *cp, const struct packet *packet)
{
    const uint32_t *body = packet->body;
    uint32_t size = body[0] & COPY_QWORD ? sizeof(uint64_t) : sizeof(uint32_t);
    uint32_t source = field_of(body[0], COPY_SOURCE);
    uint64_t value = join_dwords(body[1], body[2]);
    uint64_t from = gpu_address(body[1], body[2]);
    uint64_t to = gpu_address(body[3], body[4]);
    if (source == SELECT_CLOCK) {
        value = cp_clock();
    } else if (source == SELECT_MEMORY || source == SELECT_L2) {
        order_begin_operation(&cp->order, AGENT_PACKET);
        if (!cp_expect_aligned(cp, from, size) ||
            !transfer_read(cp, packet_access(cp, source), from, &value, size))
            return false;
    } else if (source != SELECT_MEMORY_OR_IMMEDIATE) {
        return FAIL(cp, "source %u is not modelled", source);
    }
    return cp_expect_aligned(cp, to, size) &&
           write_data(cp, COPY_SOURCE | COPY_QWORD, to, &value, size);
}
