// A file of triage records. Whatever is read must be read again after it is written.
#include <cstdlib>

#include "refusals.hpp"
#include "triage/record_format.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    for (const CoreRecord& record : triage::parse_records(as_text({data, size}), "input").records) {
      if (triage::parse_records(triage::format_record(record), "output").records.size() != 1)
        std::abort();
    }
  });
  return 0;
}
