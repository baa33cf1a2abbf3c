// Runs a kernel's threads as fibers. A few blocks are resident at a time, started in a random order, and a random one
// of their warps runs next. A thread runs until it must wait, so only a barrier keeps threads in step.
#include "machine.hpp"

#include <boost/context/fiber.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace emulator {
namespace {

constexpr unsigned warp_lanes = 32;
constexpr std::size_t stack_bytes = 512 << 10;

// Mapping a stack costs more than most threads' whole run, so they are kept.
struct StackPool {
    static inline std::vector<char*>& spare = *new std::vector<char*>;
    char** top;

    [[nodiscard]] boost::context::stack_context allocate() const {
        if (spare.empty())
            spare.push_back(new char[stack_bytes]);
        *top = spare.back() + stack_bytes;
        spare.pop_back();
        boost::context::stack_context stack;
        stack.size = stack_bytes;
        stack.sp = *top;
        return stack;
    }

    static void deallocate(boost::context::stack_context& stack) {
        spare.push_back(static_cast<char*>(stack.sp) - stack_bytes);
    }
};

enum class State { ready, in_warp_call, in_barrier, asleep, finished };

struct Block;

struct Thread {
    ThreadPlace place{};
    Block* block = nullptr;
    char* stack_top = nullptr;
    boost::context::fiber fiber;
    State state = State::ready;
    Collective call = Collective::sync_warp;
    unsigned members = 0;
    unsigned word = 0;
    unsigned source_lane = 0;
    unsigned result = 0;
    const void* sleeps_on = nullptr;
    std::size_t cluster_arrivals = 0;
};

struct SharedVariable {
    struct alignas(128) Line {
        std::array<char, 128> bytes;
    };
    const void* key;
    std::size_t size;
    std::vector<Line> lines;
};

struct Cluster {
    std::vector<Block*> blocks; // null once a block has ended
    std::size_t arrivals = 0;
};

struct Block {
    std::shared_ptr<Cluster> cluster;
    std::vector<Thread> threads;
    std::vector<SharedVariable> shared;
    std::size_t in_barrier = 0;
    std::size_t finished = 0;
};

// The driver's lock allows one launch at a time.
Thread* running = nullptr;
const void* launch_parameters = nullptr;
std::size_t parameter_bytes = 0;
boost::context::fiber* scheduler = nullptr;
std::string* fault = nullptr;

void suspend() {
    boost::context::fiber& back = *scheduler;
    back = std::move(back).resume();
    scheduler = &back;
}

bool contains(const void* begin, std::size_t size, const void* address, std::size_t bytes) {
    const auto offset = reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(begin);
    return offset < size && bytes <= size - offset;
}

void* variable_of(Block& block, const void* key, std::size_t size) {
    const auto found = std::ranges::find(block.shared, key, &SharedVariable::key);
    if (found != block.shared.end())
        return found->lines.data();
    block.shared.push_back({key, size, std::vector<SharedVariable::Line>(size / sizeof(SharedVariable::Line) + 1)});
    return std::memset(block.shared.back().lines.data(), 0xA7, size);
}

std::unique_ptr<Block> start_block(const KernelEntry& kernel, unsigned index, unsigned blocks, unsigned shared_bytes) {
    auto block = std::make_unique<Block>();
    block->threads.resize(kernel.threads_per_block);
    for (unsigned number = 0; Thread & thread : block->threads) {
        thread.place = {number++, index, blocks, kernel.threads_per_block, shared_bytes};
        thread.block = block.get();
        thread.fiber = {std::allocator_arg, StackPool{&thread.stack_top}, [&kernel](boost::context::fiber&& back) {
                            scheduler = &back;
                            kernel.run(launch_parameters);
                            running->state = State::finished;
                            ++running->block->finished;
                            return std::move(back);
                        }};
    }
    return block;
}

// Runs each ready lane of a warp up to its next wait, in a random order. Returns whether there was one.
bool step_warp(Block& block, unsigned warp, std::mt19937& random) {
    const auto scramble = static_cast<unsigned>(random());
    bool any_ready = false;
    for (unsigned step = 0; step < warp_lanes && fault->empty(); ++step) {
        const unsigned number = warp * warp_lanes + (step * (scramble | 1) + (scramble >> 8)) % warp_lanes;
        if (number >= block.threads.size() || block.threads[number].state != State::ready)
            continue;
        any_ready = true;
        running = &block.threads[number];
        running->fiber = std::move(running->fiber).resume();
    }
    return any_ready;
}

} // namespace

ThreadPlace place() {
    return running->place;
}

void yield() {
    suspend();
}

void fail(const char* reason) {
    *fault = fmt::format("block {}, thread {}: {}", running->place.block, running->place.thread, reason);
    for (;;)
        suspend();
}

void sync_block() {
    Block& block = *running->block;
    running->state = State::in_barrier;
    if (++block.in_barrier == block.threads.size()) {
        block.in_barrier = 0;
        for (Thread& thread : block.threads)
            thread.state = State::ready;
    }
    suspend();
}

void sleep_on(const void* address) {
    running->state = State::asleep;
    running->sleeps_on = address;
    suspend();
}

void wake(const void* address) {
    for (Block* const block : running->block->cluster->blocks) {
        for (Thread& thread : block == nullptr ? std::span<Thread>() : block->threads) {
            if (thread.state == State::asleep && thread.sleeps_on == address)
                thread.state = State::ready;
        }
    }
}

unsigned meet_warp(Collective kind, unsigned members, unsigned word, unsigned source_lane) {
    Thread& self = *running;
    const unsigned lane = self.place.thread % warp_lanes;
    if ((members >> lane & 1) == 0)
        fail("a lane is missing from its own member mask");
    self.state = State::in_warp_call;
    self.call = kind;
    self.members = members;
    self.word = word;
    self.source_lane = source_lane;

    // The last member to arrive hands out the results.
    Thread* const lanes = &self - lane;
    unsigned votes = 0;
    bool all_arrived = true;
    for (unsigned rest = members; rest != 0 && all_arrived; rest &= rest - 1) {
        const Thread& other = lanes[std::countr_zero(rest)];
        all_arrived = other.state == State::in_warp_call && other.call == kind && other.members == members;
        votes |= other.word != 0 ? rest & -rest : 0;
    }
    for (unsigned rest = all_arrived ? members : 0; rest != 0; rest &= rest - 1) {
        Thread& other = lanes[std::countr_zero(rest)];
        const bool source_is_member = (members >> other.source_lane & 1) != 0;
        other.result = kind == Collective::ballot ? votes
                       : source_is_member         ? lanes[other.source_lane].word
                                                  : 0xA7A7A7A7;
        other.state = State::ready;
    }
    suspend();
    return self.result;
}

void* shared_memory(const void* key, unsigned long size) {
    return variable_of(*running->block, key, size);
}

void arrive_at_cluster() {
    ++running->cluster_arrivals;
    ++running->block->cluster->arrivals;
}

void wait_for_cluster() {
    const Cluster& cluster = *running->block->cluster;
    while (cluster.arrivals < running->cluster_arrivals * cluster.blocks.size() * running->place.threads_per_block)
        suspend();
}

void* shared_memory_of_rank(const void* address, unsigned rank) {
    const auto& blocks = running->block->cluster->blocks;
    for (const SharedVariable& own : running->block->shared) {
        if (rank < blocks.size() && blocks[rank] != nullptr && contains(own.lines.data(), own.size, address, 1)) {
            return static_cast<char*>(variable_of(*blocks[rank], own.key, own.size)) +
                   (static_cast<const char*>(address) - own.lines.front().bytes.data());
        }
    }
    fail("the cluster has no such block, or the address is not in shared memory");
}

bool is_thread_memory(const void* address, std::size_t bytes) {
    // Device code has no dynamic initialisers, but the host's loader runs a few.
    if (running == nullptr)
        return true;
    const auto in_variable = [&](const SharedVariable& variable) {
        return contains(variable.lines.data(), variable.size, address, bytes);
    };
    const auto in_block = [&](const Block* block) {
        return block != nullptr && std::ranges::any_of(block->shared, in_variable);
    };
    return contains(running->stack_top - stack_bytes, stack_bytes, address, bytes) ||
           std::ranges::any_of(running->block->cluster->blocks, in_block) ||
           contains(launch_parameters, parameter_bytes, address, bytes);
}

std::string run_grid(const KernelEntry& kernel, const Grid& grid, const void* parameters) {
    static std::mt19937 random(setting("JITPRIM_EMULATOR_SEED", 1));
    std::string problem;
    fault = &problem;
    launch_parameters = parameters;
    parameter_bytes = kernel.parameter_bytes;
    // A GPU keeps subnormal numbers, whereas XLA sets its threads to flush them to zero.
    std::fenv_t callers_environment;
    std::fegetenv(&callers_environment);
    std::fesetenv(FE_DFL_ENV);

    std::vector<unsigned> waiting(grid.blocks / grid.cluster_blocks);
    std::iota(waiting.begin(), waiting.end(), 0U);
    std::ranges::shuffle(waiting, random);
    const unsigned warps = (kernel.threads_per_block + warp_lanes - 1) / warp_lanes;
    const auto is_ready = [](const Thread& thread) { return thread.state == State::ready; };
    const auto can_go_on = [&](const Block* block) {
        return block != nullptr && std::ranges::any_of(block->threads, is_ready);
    };

    std::vector<std::unique_ptr<Block>> resident;
    while (problem.empty() && !(waiting.empty() && resident.empty())) {
        for (; !waiting.empty() && resident.size() < multiprocessor_count(); waiting.pop_back()) {
            const auto cluster = std::make_shared<Cluster>();
            for (unsigned rank = 0; rank < grid.cluster_blocks; ++rank) {
                const unsigned index = waiting.back() * grid.cluster_blocks + rank;
                resident.push_back(start_block(kernel, index, grid.blocks, grid.shared_bytes));
                resident.back()->cluster = cluster;
                cluster->blocks.push_back(resident.back().get());
            }
        }
        const auto chosen = resident.begin() + static_cast<long>(random() % resident.size());
        Block& block = **chosen;
        // In bursts, so that one warp can get far ahead of the others.
        const auto warp = static_cast<unsigned>(random() % warps);
        for (auto burst = 1 + random() % 64; burst != 0 && step_warp(block, warp, random);)
            --burst;
        if (block.finished == block.threads.size()) {
            *std::ranges::find(block.cluster->blocks, &block) = nullptr;
            resident.erase(chosen);
        } else if (problem.empty() && std::ranges::none_of(block.cluster->blocks, can_go_on))
            problem = fmt::format("block {} waits at a barrier or shuffle that some thread never reaches",
                                  block.threads[0].place.block);
    }
    resident.clear();
    running = nullptr;
    std::fesetenv(&callers_environment);
    return problem;
}

unsigned setting(const char* name, unsigned fallback) {
    const char* text = std::getenv(name);
    return text == nullptr ? fallback : static_cast<unsigned>(std::stoul(text));
}

unsigned multiprocessor_count() {
    static const unsigned count = std::max(1U, setting("JITPRIM_EMULATOR_SMS", 2));
    return count;
}

} // namespace emulator
