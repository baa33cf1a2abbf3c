#include "runtime/range_faults.hpp"

#include "runtime/context.hpp"
#include "runtime/driver.hpp"
#include "runtime/error.hpp"

#include <jitprim/plan.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

namespace jitprim {
namespace {

// The message for each RangeFault. Each is formatted with the length.
constexpr std::array fault_messages{
    "an offset of a segment was out of range for its {} items",
    "an index of a gather was out of range for its {} items",
    "an offset in out_begins was out of range for its {} items",
    "one of a histogram's {} edges was NaN, or below the one before it",
    "a count on the device was negative, passed its bound of {}, or ended inside a segment of a fixed size",
    "an offset was below the one before it, where the segments must adjoin (give begins and ends instead)",
    "an index was out of range for its {} groups",
};

// The driver pins whole pages, and refuses to pin a page twice. So each mailbox gets a page of its own.
constexpr std::size_t largest_page_bytes = 64 << 10;

// Where kernels report range faults. Each context that has run a bounded call has one. The memory is ours and not the
// driver's, so it stays readable after the context is destroyed.
struct alignas(largest_page_bytes) Mailbox {
    // One word for each kind of fault. It holds 0, or the length that was exceeded plus one.
    std::array<std::atomic<u64>, fault_messages.size()> words{};
    u64* words_on_device = nullptr;
    unsigned long long context_id = 0;
    CUdevice device = 0;
    Mailbox* next = nullptr;
};

// The list only grows, so that every run can read it without a lock.
std::atomic<Mailbox*> newest_mailbox;

const Mailbox* find_mailbox(unsigned long long context_id) {
    const Mailbox* mailbox = newest_mailbox.load(std::memory_order_acquire);
    while (mailbox != nullptr && mailbox->context_id != context_id)
        mailbox = mailbox->next;
    return mailbox;
}

const Mailbox& open_mailbox(unsigned long long context_id) {
    static auto* const opening =
        new std::mutex; // never destroyed, since a static destructor may still run an algorithm
    const std::lock_guard lock(*opening);
    if (const Mailbox* opened_meanwhile = find_mailbox(context_id))
        return *opened_meanwhile;
    auto owner = std::make_unique<Mailbox>();
    constexpr std::string_view problem = "cannot map the host memory in which kernels report offsets out of range";
    const RelaxedCapture relaxed;
    check(driver().cuMemHostRegister_(owner.get(), sizeof owner->words, CU_MEMHOSTREGISTER_DEVICEMAP), problem);
    Mailbox* const mailbox = owner.release();
    CUdeviceptr address = 0;
    check(driver().cuMemHostGetDevicePointer_(&address, mailbox->words.data(), 0), problem);
    mailbox->words_on_device = reinterpret_cast<u64*>(address);
    mailbox->context_id = context_id;
    mailbox->device = current_device();
    mailbox->next = newest_mailbox.load(std::memory_order_relaxed);
    newest_mailbox.store(mailbox, std::memory_order_release);
    return *mailbox;
}

} // namespace

Bound bound_of(u64 length, RangeFault kind) {
    unsigned long long context_id = 0;
    check(driver().cuCtxGetId_(nullptr, &context_id), "cannot identify the current context");
    const Mailbox* const known = find_mailbox(context_id);
    return {length, (known != nullptr ? *known : open_mailbox(context_id)).words_on_device + static_cast<u32>(kind)};
}

void report_range_faults() {
    std::string faults;
    for (Mailbox* mailbox = newest_mailbox.load(std::memory_order_acquire); mailbox != nullptr;
         mailbox = mailbox->next) {
        for (std::size_t kind = 0; kind < fault_messages.size(); ++kind) {
            std::atomic<u64>& word = mailbox->words[kind];
            if (word.load(std::memory_order_relaxed) == 0 || mailbox->device != current_device())
                continue;
            if (const u64 stored = word.exchange(0); stored != 0)
                faults +=
                    (faults.empty() ? "" : ", and ") + fmt::format(fmt::runtime(fault_messages[kind]), stored - 1);
        }
    }
    if (!faults.empty())
        throw Error(JITPRIM_ERROR_OUT_OF_RANGE,
                    fmt::format("in work that was enqueued earlier on this GPU, {}. Nothing outside the arrays was "
                                "touched, but that work's results are not what was meant",
                                faults));
}

} // namespace jitprim
