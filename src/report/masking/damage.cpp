#include "report/masking/damage.hpp"

#include "report/masking/messages.hpp"
#include "report/masking/words.hpp"
#include "vmcore/memory/user_addresses.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report::masking {
namespace {

/// `before` is the text that leads up to the number.
bool is_harmless_number(std::string_view before, std::string_view number,
                        const AddressSpace* memory) {
  if (!number.starts_with("0x")) {
    // Counts are written with commas. A long word of digits alone is a field's raw content.
    constexpr std::size_t kMostDigits = 8;
    const bool starts_word = before.ends_with(' ') || before.ends_with(" -");
    return !starts_word || number.size() <= kMostDigits || !consists_of(number, kDigits);
  }
  // An offset in a library, or the end of a hidden class's name.
  if (before.ends_with('+') || before.ends_with('/')) return true;
  const std::optional<Address> address = parse_address(number);
  if (!address || !is_harmless_address(*address, memory)) return false;
  // Four characters can spell an address in the heap, but a place is not made of its content.
  return before.ends_with("at ") || !reads_as_text(address->value());
}

std::string mask_numbers(std::string_view text, const AddressSpace* memory) {
  std::string masked;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at;
    while (end < text.size() && is_word_character(text[end])) ++end;
    const std::string_view token = text.substr(at, end - at);
    masked += is_harmless_number(text.substr(0, at), token, memory) ? token : kMask;
    masked += text.substr(end, 1);
    at = end + 1;
  }
  return masked;
}

}  // namespace

bool reads_as_text(std::uint64_t word) {
  constexpr unsigned kFewestCharacters = 4;
  unsigned characters = 0;
  for (; word != 0; word >>= 8) {
    const std::uint64_t byte = word & 0xff;
    if (byte != 0 && (byte < ' ' || byte > '~')) return false;
    if (byte != 0) ++characters;
  }
  return characters >= kFewestCharacters;
}

bool is_harmless_address(Address address, const AddressSpace* memory) {
  constexpr std::uint64_t kSmall = 0x10000;
  if (address.value() < kSmall) return true;
  if (memory == nullptr) return fits_user_address(address.value());
  // The end of a range lies just outside it.
  return memory->segment_at(address) != nullptr || memory->segment_at(address - 1) != nullptr;
}

std::string mask_account_of_damage(std::string_view text, const AddressSpace* memory) {
  const std::string masked = mask_numbers(text, memory);
  if (masked.find('"') != kNowhere) return mask_message(masked);
  // With no name quoted, a path is that of a file which the reader must be able to find.
  return change_words(masked, [](std::string_view word) {
    return word.starts_with('/') ? std::string(word) : mask_message(word);
  });
}

}  // namespace vmcore::report::masking
