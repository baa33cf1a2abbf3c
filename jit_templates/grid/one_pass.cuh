// Algorithms that read their items once, and need the total of all items before each. Scan and the compactions are
// built this way.
//
// An algorithm is a struct of steps, which one of two frames runs. Each step works on the items of one warp:
//
// - `Part` holds those items in shared memory.
// - `for_each_input(part, visit)` calls visit(source, tile) for each input. The frames pass structs for `visit`, since
//   NVRTC treats a generic lambda as a host function.
// - `summarize(part, items, publish)` calls publish(total) once, with the warp's `TileTotal` in the last lane. That
//   total is read only if the warp is full. The step may go on working afterwards, and returns each lane's `Note`.
// - `finish(part, workspace, items, note, before)` writes the results. `before` is the `Total` of all earlier items.
//   That is Total{} in the grid's first warp, and means nothing in any other warp that has no items.
// - `join(left, right)` combines two totals of either type, and `widen` makes a Total from a TileTotal. A TileTotal
//   need only hold the total of 256 tiles, so its counts have 32 bits.
#ifndef JITPRIM_GRID_ONE_PASS_CUH
#define JITPRIM_GRID_ONE_PASS_CUH

#include "../grid/tile_per_block.cuh"
#include "../grid/tile_ring.cuh"
#include "../warp/bulk_tile.cuh"

namespace jitprim {

template <template <class, class> class Steps, class Arguments, class Policy>
using OnePass = Choose<Policy::uses_ring != 0, TileRing<Steps<Arguments, Policy>, Arguments, Policy>,
                       TilePerBlock<Steps<Arguments, Policy>, Arguments, Policy>>;

// The tile that a Part has for one input.
template <class Input, class Policy>
using InputTile =
    Choose<Policy::uses_ring != 0, BulkTile<typename Input::Value, Policy::items_per_lane, typename Input::Item>,
           WarpTile<typename Input::Value, Policy::items_per_lane>>;

// For steps that need no memory beside their Part.
struct NoWorkspace {};

} // namespace jitprim

#endif
