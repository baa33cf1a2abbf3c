// What emulated device code needs from the emulated GPU.
#pragma once

namespace emulator {

enum class Collective : unsigned { sync_warp, ballot, shuffle, shuffle_up, shuffle_down, shuffle_xor };

struct ThreadPlace {
    unsigned thread;
    unsigned block;
    unsigned blocks;
    unsigned threads_per_block;
    unsigned shared_bytes; // the dynamic shared memory that the launch asked for
};

// A kernel is exported under its own name as one of these.
struct KernelEntry {
    void (*run)(const void* parameters);
    unsigned threads_per_block;
    unsigned parameter_bytes;
};

ThreadPlace place();
void sync_block();

// Waits for all `members`, which must make the same kind of call, and gives this lane's result.
unsigned meet_warp(Collective kind, unsigned members, unsigned word, unsigned source_lane);

// Lets other threads run, as they may around any access that others can see.
void yield();

// A thread sleeps until another thread of its cluster wakes all that sleep on the same address.
void sleep_on(const void* address);
void wake(const void* address);

// The block's dirty shared memory for the variable that `key` stands for.
void* shared_memory(const void* key, unsigned long size);

// The barrier of the block's cluster, and the address of a shared variable in another block of the cluster.
void arrive_at_cluster();
void wait_for_cluster();
void* shared_memory_of_rank(const void* address, unsigned rank);

// Ends the launch, whose stream then reports the fault.
[[noreturn]] void fail(const char* reason);

} // namespace emulator
