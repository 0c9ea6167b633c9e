#include "native_image/identity.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "vmcore/base/text.hpp"
#include "vmcore/native_image/native_image.hpp"

namespace vmcore::native_image {
namespace {

std::optional<std::string_view> text_after(std::string_view mark, std::string_view data) {
  constexpr std::size_t kMostBytes = 200;
  const auto* found =
      static_cast<const char*>(memmem(data.data(), data.size(), mark.data(), mark.size()));
  if (found == nullptr) return std::nullopt;
  const std::string_view text = data.substr(found - data.data() + mark.size(), kMostBytes);
  return text.substr(0, text.find('\0'));
}

/// `build` is "GraalVM 22.3.0 Java 17 CE", or ends with the version: "GraalVM CE 21.0.2+13.1".
VmInfo vm_built_by(std::string_view build, std::optional<std::string_view> java_version) {
  constexpr std::string_view kJava = " Java ";
  const std::size_t java = build.find(kJava);
  const std::string_view product = build.substr(0, java);
  const std::string_view version = product.substr(product.rfind(' ') + 1);
  VmInfo vm{
      .name = "GraalVM Native Image", .version = from_utf8(version), .build = from_utf8(build)};
  const std::string_view release = java_version.value_or(
      java != std::string_view::npos ? build.substr(java + kJava.size()) : version);
  std::from_chars(release.begin(), release.end(), vm.major);
  return vm;
}

}  // namespace

/// Every native image, stripped or not, says what built it in its writable data. A core has that
/// without the file, and a program that only mentions the text has it among its constants.
std::optional<Identity> find_identity(const Process& process) {
  constexpr std::uint64_t kSearchedBytes = 1U << 30;
  constexpr std::size_t kNearby = 1U << 16;
  std::uint64_t left = kSearchedBytes;
  for (const Segment& segment : process.memory.segments()) {
    const Module* module = process.module_at(segment.range.begin);
    if (!segment.writable || segment.data == nullptr || module == nullptr || !module->is_elf)
      continue;
    const std::string_view data = as_text({segment.data, std::min(segment.range.size(), left)});
    left -= data.size();
    if (const auto build = text_after("com.oracle.svm.core.VM=", data)) {
      const auto at = static_cast<std::size_t>(build->data() - data.data());
      const std::string_view around = data.substr(at - std::min(at, kNearby), 2 * kNearby);
      return Identity{
          vm_built_by(*build, text_after("com.oracle.svm.core.VM.Java.Version=", around)), module};
    }
  }
  return std::nullopt;
}

std::optional<VmInfo> recognize(const Process& process) {
  std::optional<Identity> identity = find_identity(process);
  return identity ? std::optional(std::move(identity->vm)) : std::nullopt;
}

}  // namespace vmcore::native_image
