// A file of triage records. Whatever is read must be read again after it is written.
#include <cstdlib>

#include "cli/triage/record_format.hpp"
#include "refusals.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  allow_refusal([&] {
    for (const CoreRecord& record : cli::parse_records(as_text({data, size}), "input").records) {
      if (cli::parse_records(cli::format_record(record), "output").records.size() != 1)
        std::abort();
    }
  });
  return 0;
}
