#include "device/in_place_test.hpp"

#include <array>
#include <cstdint>
#include <memory>

#include "cl_kernels.hpp"
#include "device/device.hpp"

namespace scfree::detail {
namespace {

/// Words that share no line, and that a prefetcher does not reach from each other.
constexpr cl_uint written_word = 0;
constexpr cl_uint unread_word = 2 * page_bytes / sizeof(cl_uint);
constexpr cl_uint cached_word = 2 * unread_word;
constexpr Index tested_bytes = 5 * page_bytes;

class InPlaceTest {
 public:
  InPlaceTest(const Device& device, const cl::Program& program)
      : device_(&device), kernel_(program, "increment") {}

  InPlace run() {
    return wraps() ? InPlace::wrapped : allocates() ? InPlace::allocated : InPlace::none;
  }

 private:
  void increment(const MappedBuffer& memory, cl_uint from, cl_uint to) {
    kernel_.setArg(0, memory.buffer);
    kernel_.setArg(1, from);
    kernel_.setArg(2, to);
    device_->queue().enqueueNDRangeKernel(kernel_, cl::NullRange, 1, 1);
    device_->queue().finish();
  }

  /// Each side must see the other's word with no call between, twice over.
  bool wraps() {
    struct alignas(page_bytes) Page {
      std::array<cl_uint, page_bytes / sizeof(cl_uint)> words{};
    };
    const auto page = std::make_unique<Page>();
    const auto memory = MappedBuffer::wrap(device_->context(),
                                           reinterpret_cast<std::byte*>(page.get()), page_bytes);
    for (const cl_uint value : {7, 11}) {
      page->words[0] = value;
      increment(memory, 0, 1);
      if (page->words[1] != value + 1) return false;
    }
    return true;
  }

  /// A word that the host's caches never had must arrive by itself, and the others when shown.
  bool allocates() {
    std::optional<MappedMemory> allocated;
    try {
      allocated.emplace(device_->queue(), tested_bytes);
    } catch (const cl::Error& error) {
      if (error.err() != CL_MAP_FAILURE) throw;
      return false;
    }
    const MappedBuffer& memory = allocated->mapped();
    auto* words = reinterpret_cast<cl_uint*>(memory.host);
    const auto line_of = [](Index word) { return Range{4 * word, 4 * word + cache_line_bytes}; };
    for (const cl_uint word : {written_word, cached_word}) {
      words[word] = 7;
      memory.show_to_device(device_->queue(), line_of(word));
    }
    increment(memory, written_word, unread_word);
    if (words[unread_word] != 8) return false;
    increment(memory, unread_word, cached_word);
    memory.show_to_host(device_->queue(), line_of(cached_word));
    device_->queue().finish();
    return words[cached_word] == 9;
  }

  const Device* device_;
  cl::Kernel kernel_;
};

}  // namespace

InPlace run_in_place_test(const Device& device) {
  constexpr std::string_view question = "buffers in place";
  if (const auto known = device.verdicts().find(question))
    return static_cast<InPlace>(std::stoi(*known));
  InPlace found = InPlace::none;
  device.compiler().build(
      {std::string(cl_kernels::in_place_test)}, Sharing::none, "the test of zero copy",
      [&](const cl::Program& program) { found = InPlaceTest(device, program).run(); });
  device.verdicts().record(question, std::to_string(static_cast<int>(found)));
  return found;
}

}  // namespace scfree::detail
