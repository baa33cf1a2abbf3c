#include "jit/build_cache.hpp"

#include "jit/disk_cache.hpp"
#include "jit/embedded.hpp"
#include "jit/included_files.hpp"
#include "jit/toolkit.hpp"
#include "jit/wire.hpp"

#include <filesystem>
#include <future>
#include <map>

namespace jitprim {
namespace {

// The fingerprint covers the templates, the tuning, the compilers' options and the form of a cache entry. The payload
// is empty, except for a late link, where it holds the kernels to link. Line information contains the working
// directory, so that is part of the key too.
std::string key_of(const Image& image, const std::optional<std::string>& included_files) {
    std::error_code ignored;
    const std::string line_info = wants_line_info() ? "from " + std::filesystem::current_path(ignored).string() : "";
    WireWriter key;
    key(std::string(kernel_interface_fingerprint()), toolkit_identity(), line_info, image.algorithm->tag, image.inputs,
        image.payload, included_files.value_or(""));
    return std::string(key.bytes());
}

std::string write_result(const Image& image) {
    WireWriter result;
    result(image.inputs.compiled_sources, image.payload);
    return std::string(result.bytes());
}

// Returns false, and leaves the image as it was, if the bytes are not a valid result.
bool read_result(Image& image, std::string_view bytes) {
    try {
        WireReader reader(bytes);
        auto compiled_sources = reader.next<std::vector<Module>>();
        auto payload = reader.next<std::string>();
        if (payload.empty())
            return false;
        image.inputs.compiled_sources = std::move(compiled_sources);
        image.payload = std::move(payload);
        return true;
    } catch (const Error&) {
        return false;
    }
}

// One build in progress. The first thread that wants a key leads the build, and threads that want the same key
// meanwhile wait for its result.
class Flight {
public:
    explicit Flight(const std::string& key) {
        const std::lock_guard lock(all().mutex);
        std::tie(entry_, leads_) = all().by_key.try_emplace(key, promise_.get_future().share());
        result_ = entry_->second;
    }

    // If the leader failed, it shares no bytes. Each other thread then builds for itself, and gets its own error.
    ~Flight() {
        if (!leads_)
            return;
        const std::lock_guard lock(all().mutex);
        all().by_key.erase(entry_);
        promise_.set_value(std::move(bytes_));
    }

    Flight(const Flight&) = delete;
    Flight& operator=(const Flight&) = delete;

    [[nodiscard]] bool leads() const { return leads_; }
    [[nodiscard]] const std::string& wait() const { return result_.get(); }
    void share(std::string bytes) { bytes_ = std::move(bytes); }

private:
    using Results = std::map<std::string, std::shared_future<std::string>>;
    struct Flights {
        std::mutex mutex;
        Results by_key;
    };

    // Never destroyed, since a static destructor may still build.
    static Flights& all() {
        static auto* const flights = new Flights;
        return *flights;
    }

    std::promise<std::string> promise_;
    std::shared_future<std::string> result_;
    Results::iterator entry_;
    bool leads_ = false;
    std::string bytes_;
};

} // namespace

void build_once(Image& image, const std::function<void(StageTimes&)>& build) {
    StageTimes times;
    const std::optional<std::string> included_files = digest_included_files(image.inputs.request);
    const std::string key = key_of(image, included_files);
    const auto report = [&](std::string_view outcome) { report_build(image, name_of_key(key), outcome, times); };

    const auto build_and_report = [&](std::string_view outcome) {
        try {
            build(times);
        } catch (const Error&) {
            report("miss, and the build failed");
            throw;
        }
        report(outcome);
    };
    if (!included_files)
        return build_and_report("miss, never stored since its headers are not all known");

    Flight flight(key);
    if (!flight.leads() && read_result(image, flight.wait()))
        return report("hit, from another thread");
    if (auto stored = load_from_disk(key); stored && read_result(image, *stored)) {
        flight.share(std::move(*stored));
        return report("hit, from the disk");
    }

    build_and_report("miss");
    // A header that changed during the build would leave code under the wrong key.
    if (included_files == digest_included_files(image.inputs.request)) {
        std::string result = write_result(image);
        store_on_disk(key, result);
        flight.share(std::move(result));
    }
}

} // namespace jitprim
