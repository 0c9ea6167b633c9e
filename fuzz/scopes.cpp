// The debug information of compiled code, in each of its encodings.
#include "hotspot/code/debug_info.hpp"
#include "refusals.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  using namespace vmcore::hotspot;
  allow_refusal([&] {
    Cursor stream({data, size});
    const auto choice = stream.read<std::uint8_t>();
    const ReleaseFormats quirks{.stream_bias = choice & 1U,
                                .virtual_objects_have_root_flag = (choice & 2) != 0};
    DebugInfo info(stream.from(0), quirks);
    info.values(stream.read<std::uint8_t>());
    for (const Scope& scope : info.scopes(stream.read<std::uint8_t>())) {
      info.values(scope.locals);
      info.values(scope.operands);
      info.monitors(scope.monitors);
    }
  });
  return 0;
}
