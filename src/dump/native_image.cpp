#include "dump/native_image.hpp"

#include <algorithm>
#include <charconv>

#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// "GraalVM 22.3.0 Java 17 CE", or in later releases the JDK's version alone: "17.0.7+4".
VmInfo native_image_of(std::string_view identity) {
  constexpr std::string_view kJava = " Java ";
  VmInfo vm{.name = "GraalVM Native Image", .build = from_utf8(identity)};
  const std::size_t java = identity.find(kJava);
  const std::string_view release =
      java == std::string_view::npos ? identity : identity.substr(java + kJava.size());
  std::from_chars(release.begin(), release.end(), vm.major);
  const std::string_view product = identity.substr(0, java);
  vm.version = from_utf8(product.substr(product.rfind(' ') + 1));
  return vm;
}

}  // namespace

/// Every native image, stripped or not, says what built it in its writable data. A core has that
/// without the file, and a program that only mentions the text has it among its constants.
std::optional<VmInfo> recognize_native_image(const Process& process) {
  constexpr std::string_view kMark = "com.oracle.svm.core.VM=";
  constexpr std::size_t kIdentityBytes = 200;
  constexpr std::uint64_t kSearchedBytes = 1U << 30;
  std::uint64_t left = kSearchedBytes;
  for (const Segment& segment : process.memory.segments()) {
    const Module* module = process.module_at(segment.range.begin);
    if (!segment.writable || segment.data == nullptr || module == nullptr || !module->is_elf)
      continue;
    const std::string_view data = as_text({segment.data, std::min(segment.range.size(), left)});
    left -= data.size();
    const auto* mark =
        static_cast<const char*>(memmem(data.data(), data.size(), kMark.data(), kMark.size()));
    if (mark == nullptr) continue;
    const std::string_view identity =
        data.substr(mark - data.data() + kMark.size(), kIdentityBytes);
    return native_image_of(identity.substr(0, identity.find('\0')));
  }
  return std::nullopt;
}

}  // namespace vmcore
