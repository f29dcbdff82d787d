// CUB's sorts of other keys and values.
#include "call.h"
#include "sorts.h"

PEER cub_sort_u8(Call* c) { return finish(c, sort_keys<std::uint8_t>(c)); }
PEER cub_sort_u16(Call* c) { return finish(c, sort_keys<std::uint16_t>(c)); }
PEER cub_sort_u64(Call* c) { return finish(c, sort_keys<u64>(c)); }
PEER cub_sort_f32(Call* c) { return finish(c, sort_keys<float>(c)); }
PEER cub_sort_f64(Call* c) { return finish(c, sort_keys<double>(c)); }
PEER cub_sort_pairs_u32(Call* c) { return finish(c, sort_pairs<u32, u32>(c)); }
PEER cub_sort_pairs_wide(Call* c) { return finish(c, sort_pairs<u32, uint4>(c)); }

PEER cub_sort_descending(Call* c) {
    return finish(c, Radix::SortKeysDescending(c->scratch, c->scratch_bytes, c->in<u32>(0),
                                               c->out<u32>(0), c->len, 0, 32, c->stream));
}
