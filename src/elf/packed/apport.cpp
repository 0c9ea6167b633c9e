// An Apport report is a list of "Key: value" lines. The core follows the line "CoreDump: base64",
// compressed, on lines that each start with a space and are base64 on their own.

#include <nettle/base64.h>

#include "elf/packed/layer.hpp"

namespace vmcore::elf {
namespace {

class ApportCore final : public Layer {
 public:
  explicit ApportCore(Layer& report) : report_(report) { base64_decode_init(&line_); }

 private:
  void fill(Room& room) override {
    if (!has_found_core_) return find_core();
    const std::string_view text = as_text(report_.peek(2));
    if (text.empty()) return end();
    if (text.front() == '\n') {
      if (!text.starts_with("\n ")) return end();
      base64_decode_init(&line_);
      return report_.consume(2);
    }
    // A character gives at most one byte.
    std::string_view digits = text.substr(0, room.size());
    digits = digits.substr(0, digits.find('\n'));
    std::size_t written = 0;
    if (base64_decode_update(&line_, &written, room.data(), digits.size(), digits.data()) == 0)
      throw DamagedPacking("Apport: invalid base64");
    report_.consume(digits.size());
    room = room.subspan(written);
  }

  void find_core() {
    constexpr std::string_view kKey = "\nCoreDump: base64";
    const std::string_view text = as_text(report_.peek(kKey.size()));
    if (text.size() < kKey.size()) return end();
    const std::size_t at = text.find(kKey);
    has_found_core_ = at != std::string_view::npos;
    report_.consume(has_found_core_ ? at + kKey.size() : text.size() - kKey.size() + 1);
  }

  Layer& report_;
  base64_decode_ctx line_{};
  bool has_found_core_ = false;
};

}  // namespace

std::unique_ptr<Layer> open_apport_core(Layer& packed) {
  constexpr std::string_view kFirstKey = "ProblemType: ";
  if (!as_text(packed.peek(kFirstKey.size())).starts_with(kFirstKey)) return nullptr;
  return std::make_unique<ApportCore>(packed);
}

}  // namespace vmcore::elf
